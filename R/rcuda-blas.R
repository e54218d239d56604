# What the level-2 and level-3 BLAS functions share: mode codes, shape checks and the call.

# A mode is one of RCUDA's numeric codes, or a word. The result says whether it is not the first.
decode_mode <- function(x, name, words) {
  if (identical(x, 1)) {
    return(FALSE)
  }
  code <- if (is_number(x) && x %in% seq_along(words)) {
    x
  } else if (is.character(x) && length(x) == 1) {
    Position(function(choices) tolower(x) %in% tolower(choices), words)
  }
  if (!isTRUE(code > 0)) {
    choices <- paste0(seq_along(words), " or \"", vapply(words, `[[`, "", 1), "\"")
    abort("'", name, "' must be one of: ", paste(choices, collapse = "; "))
  }
  code > 1
}

is_transposed <- function(trans) {
  decode_mode(trans, deparse(substitute(trans)), list(c("N", "none"), c("T", "transpose"), c("C", "conjugate")))
}

is_upper <- function(fillmode) decode_mode(fillmode, "fillmode", list(c("lower", "L"), c("upper", "U")))

is_unit <- function(diagmode) decode_mode(diagmode, "diagmode", list(c("non-unit", "nonunit", "N"), c("unit", "U")))

is_right <- function(sidemode) decode_mode(sidemode, "sidemode", list(c("left", "L"), c("right", "R")))

# The rows and columns of an operand, or of its transpose. A plain vector is a column.
matrix_shape <- function(x, transposed = FALSE, name = deparse(substitute(x))) {
  dim <- attr(x, "dim", TRUE)
  if (length(dim) > 2) abort("'", name, "' must be a matrix or a vector, not ", shape_text(x))
  shape <- as.double(if (length(dim) == 2) dim else c(vector_length(x, name), 1))
  if (transposed) shape[2:1] else shape
}

# A vector may be a row or a column.
vector_length <- function(x, name = deparse(substitute(x))) {
  length <- length(x)
  if (sum(attr(x, "dim", TRUE) != 1) > 1) abort("'", name, "' must be a vector, not ", shape_text(x))
  if (length > .Machine$integer.max) check_extent(length, name) else as.double(length)
}

# `...` are the operands to describe, by name.
check_conformable <- function(fits, ..., hint = NULL) {
  if (!all(fits)) {
    shapes <- vapply(list(...), shape_text, "")
    abort("non-conformable arguments: ", paste0("'", ...names(), "' is ", shapes, collapse = ", "), hint)
  }
}

# Runs a routine of src/runtime/backend.h, which writes `target`, known to the user as `name`.
run_blas <- function(routine, name, a, b, target, a_shape = matrix_shape(a),
                     b_shape = if (is.null(b)) a_shape else matrix_shape(b),
                     target_shape = matrix_shape(target), m = target_shape[[1]],
                     n = target_shape[[2]], k = 0, ku = 0, alpha = 1, beta = 0, trans_a = FALSE,
                     trans_b = FALSE, upper = FALSE, unit = FALSE, right = FALSE) {
  call <- list(
    a_shape = a_shape, b_shape = b_shape, c_shape = target_shape, m = m, n = n, k = k, ku = ku,
    alpha = check_number(alpha), beta = check_number(beta), trans_a = trans_a, trans_b = trans_b, upper = upper,
    unit = unit, right = right
  )
  invisible(call_blas(routine, a, b, target, name, call))
}
