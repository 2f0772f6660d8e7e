"""Facts and declarations, turned into a maintenance plan and a profile. Pure."""
