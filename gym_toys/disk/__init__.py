"""DiskRaising: learning to wait."""
