"""What a user can choose about fine-tuning."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are those of the negation paper."""

    batch_size: int = 64  # over all devices
    learning_rate: float = 1e-5
    warmup_steps: int = 0
    max_epochs: int = 100
    patience: int = 5  # stop after this many epochs with no gain on the dev set
    keep_best: bool = False  # keep the epoch that was best on the dev set, not the last
    # Batches of like length need less padding. But where length tells the label, each batch
    # then has one label, and the model learns nothing.
    group_by_length: bool = False
    seed: int = 0
