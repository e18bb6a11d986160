"""What the lockstep trainer needs to play and learn on a CUDA GPU."""
