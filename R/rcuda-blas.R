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

# `shapes` has two characters for each of the named `operands`: its rows and its columns, as letters from k to n
# that stand for the same extents throughout. Columns of 1 ask for a vector, which may also be a row. A plain
# vector is one column.
check_shapes <- function(operands, shapes) {
  if (!have_shapes(operands, shapes)) refuse_shapes(operands, shapes)
}

refuse_shapes <- function(operands, shapes, hint = NULL) {
  for (k in seq_along(operands)) {
    name <- names(operands)[[k]]
    is_vector <- endsWith(shapes[[k]], "1")
    check_extent(if (is_vector) length(operands[[k]]) else NROW(operands[[k]]), name)
    if (!have_shapes(operands[k], if (is_vector) "m1" else "mn")) {
      abort("'", name, "' must be ", if (!is_vector) "a matrix or ", "a vector, not ", shape_text(operands[[k]]))
    }
  }
  refuse_operands(operands, hint)
}

refuse_operands <- function(operands, hint = NULL) {
  texts <- paste0("'", names(operands), "' is ", vapply(operands, shape_text, ""))
  abort("non-conformable arguments: ", toString(texts), hint)
}

# Runs a routine of src/runtime/backend.h, which writes the last operand. Its sizes m, n and k are those of the
# `shapes`, and `...` are its other settings. `hint` is evaluated only for the message.
run_blas <- function(routine, operands, shapes, ..., hint = NULL) {
  out <- call_blas(routine, operands, shapes, list(...))
  if (is.null(out)) refuse_shapes(operands, shapes, hint) else invisible(out)
}
