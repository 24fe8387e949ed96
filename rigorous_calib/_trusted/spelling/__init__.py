"""Steps that put another formula of the same function in the place of the loss."""
