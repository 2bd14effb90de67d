"""The one way in and the one way out, which pick a plugin; and what those plugins share."""
