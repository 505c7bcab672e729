"""The conversation core. It knows no platform, HTTP or SQL library."""
