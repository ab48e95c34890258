"""For instructors: slides, solutions, homework, marking, and a pack for rooms without internet."""
