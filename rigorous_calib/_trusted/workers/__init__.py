"""The one door for facts from other processes. A serial check needs none of it."""
