// Dyck-1 as a C-RASP program. Like every program, it rejects the empty string.
opened = # "("
closed = # ")"
too_many = closed > opened
balanced = (# too_many == 0) && (opened == closed)
