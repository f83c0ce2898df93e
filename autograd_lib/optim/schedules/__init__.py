"""The parts of `optim.lr_scheduler`, which is where users find them."""
