"""The plan as machine code for the CPU, through LLVM. Only large jobs import it."""
