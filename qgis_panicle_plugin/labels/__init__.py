"""Labels: pictures and areas whose panicles are known, to train and to score on."""
