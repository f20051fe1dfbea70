"""T′ from a pretrained encoder T, as a stock checkpoint. Start reading at `construction`."""
