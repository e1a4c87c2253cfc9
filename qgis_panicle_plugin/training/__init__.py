"""Training: labelled scenes, the crops cut from them, the trainer and the shipped recipe."""
