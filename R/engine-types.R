# Element types, and the rules by which they combine.

# These three apply the engine's rules of promotion to their arguments, and move no data.

# The type of a sum, or of one operand its own.
storage_type <- function(...) .Call(C_result_type, list(...), "common")

# The type of a quotient, a product of matrices or a solution.
real_type <- function(...) .Call(C_result_type, list(...), "real")

# The type of an array that holds the values of them all.
holding_type <- function(...) .Call(C_result_type, list(...), "holding")

index_type <- function(extent) if (extent > .Machine$integer.max) "double" else "integer"

as_count <- function(x) as.vector(x, index_type(x))

epsilon_of <- function(...) .Call(C_type_traits, real_type(...))$epsilon

smallest_normal <- function(x) .Call(C_type_traits, real_type(x))$smallest_normal
