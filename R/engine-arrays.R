# The engine's ways to make, move and compute arrays. These take host or device operands, ignore their
# attributes, and return bare device vectors.

# The same values under a new handle, with no attributes.
bare <- function(x) .Call(C_bare, x)

cast <- function(x, type) .Call(C_cast, x, type)

as_real <- function(x) if (is.double(x)) x else cast(x, "double")

constant <- function(value, type, length) .Call(C_constant, value, type, length)

identity_matrix <- function(n, type) with_attributes(.Call(C_identity, n, type), list(dim = c(n, n)))

positions_to <- function(length) .Call(C_sequence, length)

# Applies an operator of src/math/operators.h.
map <- function(.name, ..., attributes = NULL) .Call(C_apply, .name, list(...), attributes)

# The same, with the attributes of the first operand that is as long as the result.
map_recycled <- function(.name, ...) .Call(C_map_recycled, .name, list(...))

host_vector <- function(x) if (is_dense(x)) .Call(C_gather, x, FALSE, FALSE) else as.vector(x)

# Computes `x` now, so that it stops holding its operands and is not computed again.
stored <- function(x) .Call(C_store, x)

is_zero <- function(x) x == 0 & !is.na(x)

is_nonzero <- function(values) map("|", map("!=", values, 0), map("is.na", values))

upload <- function(x, type) .Call(C_create, x, type)

free_handle <- function(x) .Call(C_free, x)

is_same_object <- function(x, y) .Call(C_is_same_object, x, y)

# Runs a sampler of src/math/samplers.h, from the two words of a key and the four of a counter.
sample_from <- function(sampler, n, parameters, key, counter, type) {
  .Call(C_sample, sampler, n, parameters, list(key = key, counter = counter), type)
}
