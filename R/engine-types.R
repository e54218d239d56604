# Element types, and the rules by which they combine.

storage_type <- function(x) {
  if (is.list(x) && is_sparse(x)) x <- sparse_values(x)
  if (.Call(C_is_single, x)) "single" else typeof(x)
}

# The type of a result that need not be a whole number.
real_type <- function(x) if (storage_type(x) == "single") "single" else "double"

# The type in which a system is solved.
solution_type <- function(a, b) if (real_type(a) == "single" && storage_type(b) != "double") "single" else "double"

index_type <- function(extent) if (extent > .Machine$integer.max) "double" else "integer"

as_count <- function(x) as.vector(x, index_type(x))

epsilon_of <- function(values) if (real_type(values) == "single") 2^-23 else 2^-52

smallest_normal <- function(values) if (real_type(values) == "single") 2^-126 else 2^-1022
