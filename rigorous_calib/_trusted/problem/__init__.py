"""What a certificate speaks about: a loss, a score set, a class count and a statement."""
