# What a function was given: telling its kind, and bringing it to the form that an algorithm needs.

is_dense <- function(x) inherits(x, "gpuarray") && (is.double(x) || is.integer(x) || is.logical(x))

# Whether the engine can take all of these: plain numbers, on the host or the device.
are_operands <- function(...) .Call(C_are_operands, list(...))

all_operands <- function(values) .Call(C_are_operands, values)

any_on_device <- function(...) .Call(C_any_has_class, list(...))

is_sparse <- function(x) inherits(x, "gpusparse")

is_host_sparse <- function(x) {
  isS4(x) && (methods::is(x, "sparseMatrix") || methods::is(x, "diagonalMatrix"))
}

# For the functions with a *gpu name, which have no base function to fall back on.
check_operand <- function(x, name = deparse(substitute(x))) {
  if (are_operands(x)) {
    return(x)
  }
  force(name)
  if (is.data.frame(x)) {
    usable <- vapply(x, are_operands, NA)
    if (!all(usable)) {
      first <- which(!usable)[[1]]
      abort(
        "column '", names(x)[[first]], "' of '", name, "' must be numeric or logical, not ",
        kind_text(x[[first]])
      )
    }
    x[] <- lapply(x, gathergpu)
    return(as.matrix(x))
  }
  if (isS4(x) && methods::is(x, "denseMatrix")) {
    return(as.matrix(x))
  }
  if (is_sparse(x) || is_host_sparse(x)) abort("'", name, "' must be dense here; as.matrix() converts a sparse matrix")
  abort(
    "'", name, "' must be numeric or logical, not ", kind_text(x),
    if (is.object(x)) "; if its values are what you want, convert it with as.matrix() or unclass()"
  )
}

real_operand <- function(x, name = deparse(substitute(x))) {
  out <- check_operand(x, name)
  if (is_dense(out) && is.double(out)) out else with_attributes(cast(out, "double"), shape_of(out))
}

any_operand <- function(x, name) {
  if (is_sparse(x) || are_operands(x)) x else if (is_host_sparse(x)) upload_sparse(x) else check_operand(x, name)
}

matrix_operand <- function(x, name = deparse(substitute(x))) as_matrix(real_operand(x, name))

any_matrix_operand <- function(x, name = deparse(substitute(x))) {
  if (is_sparse(x)) x else if (is_host_sparse(x)) upload_sparse(x) else matrix_operand(x, name)
}

as_matrix <- function(x) {
  if (is.matrix(x)) {
    return(x)
  }
  relabel(x, list(dim = c(check_extent(length(x), "length"), 1), dimnames = dimnames_if_any(names(x), NULL)))
}

as_double_matrix <- function(x) with_attributes(stored(cast(x, "double")), list(dim = dim(x)))

dense_if_sparse <- function(x) if (is_sparse(x)) as.matrix(x) else x

# `out` goes where its operands came from.
placed_like <- function(out, ...) if (any_on_device(...)) out else gathergpu(out)

without_null <- function(parts) parts[!vapply(parts, is.null, NA)]

# Looks inside lists too.
holds_device_array <- function(x) .Call(C_holds_device_array, x)
