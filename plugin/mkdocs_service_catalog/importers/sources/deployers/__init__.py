"""Tells whether a new file would reach Flux, Argo CD or Helm, so that nothing of ours is written where it would."""
