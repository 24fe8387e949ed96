"""The one door through which facts come in from other processes. A serial check needs none of it."""
