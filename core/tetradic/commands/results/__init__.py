"""The results of commands whose work a plugin family does, here so that `tetradic` exports them."""
