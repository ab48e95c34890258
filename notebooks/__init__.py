"""The lessons, shipped as `course.lessons` so that `course lab` can copy them."""
