# Reading elements, where the subscripts are not plain enough for src/r/subscript.c to take at once.

extract_array <- function(x, ..., drop = TRUE) {
  subscripts <- subscripts_of(...)
  if (length(subscripts) == 0) {
    return(copy_of(x))
  }
  axes <- resolve_subscripts(x, subscripts)
  # Positions beyond the end read as NA, where a run would be an error.
  if (length(axes) == 1 && axes[[1]]$largest > length(x)) {
    axes[[1]] <- positions_axis(axis_positions(axes[[1]]), length(x), TRUE, FALSE)
  }
  extract_axes(x, axes, drop)
}

extract_element <- function(x, ..., exact = TRUE) {
  if (!isTRUE(exact)) {
    return(NULL)
  }
  axes <- resolve_element(x, lapply(subscripts_of(...), gathergpu))
  if (axes[[1]]$largest > length(x)) abort("subscript out of bounds for ", shape_text(x))
  element_at_axes(x, axes)
}

resolve_element <- function(x, subscripts) {
  subscripts <- lapply(subscripts, function(i) if (is.logical(i)) as.integer(i) else i)
  axes <- if (length(subscripts) > 0 && all(lengths(subscripts) == 1)) resolve_subscripts(x, subscripts)
  if (is.null(axes) || any(axis_field(axes, "count") != 1)) {
    abort("attempt to select more or less than one element of ", shape_text(x))
  }
  if (any(axis_field(axes, "has_na"))) abort("subscript out of bounds for ", shape_text(x))
  axes
}

which_true <- function(x, arr.ind = FALSE, useNames = TRUE, ...) {
  if (!is.logical(x)) abort("argument to 'which' is not logical but ", typeof(x))
  positions <- true_positions(x)
  if (!arr.ind || is.null(dim(x))) {
    return(with_attributes(positions, list(names = names_at(names(x), positions))))
  }
  coordinates <- Map(
    function(extent, stride) cast((positions - 1) %/% stride %% extent + 1, "integer"),
    unname(dim(x)), strides_of(dim(x))
  )
  rank <- length(coordinates)
  dimnames <- if (useNames) {
    list(
      names_at(dimnames(x)[[1]], coordinates[[1]]),
      if (any(nzchar(names(dimnames(x))))) {
        names(dimnames(x))
      } else if (rank == 2) {
        c("row", "col")
      } else {
        paste0("dim", seq_len(rank))
      }
    )
  }
  with_attributes(concatenate(coordinates), list(dim = c(length(positions), rank), dimnames = dimnames))
}
