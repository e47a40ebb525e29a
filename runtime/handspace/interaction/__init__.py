"""The state machine that turns gestures into undoable changes of the scene."""
