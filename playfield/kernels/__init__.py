"""What compiled rules are built from: the compiler, random numbers and the loop over a batch."""
