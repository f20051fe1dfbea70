"""What every torch back end needs: devices, ranks, token tensors and saving."""
