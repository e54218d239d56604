# Reading elements.

#' @exportMethod which
NULL

#' @export
`[.gpuarray` <- function(x, ..., drop = TRUE) {
  subscripts <- subscripts_of(...)
  if (length(subscripts) == 1 && is_plain_position(subscripts[[1]], x)) {
    return(.Call(C_element, x, layout(1, 1, subscripts[[1]] - 1)))
  }
  if (!is_dense(x)) {
    return(on_host_with("[", c(list(x), subscripts, drop = drop)))
  }
  if (length(subscripts) == 0 || identical(subscripts, list(omitted))) {
    return(own_handle(x, x))
  }
  extract_elements(x, resolve_subscripts(x, subscripts), drop)
}

extract_elements <- function(x, axes, drop) {
  shape <- if (length(axes) == 1) vector_result_shape(x, axes[[1]]) else array_shape(x, axes)
  if (!isFALSE(as.logical(drop)) && (length(axes) > 1 || axes[[1]]$count <= 1)) shape <- dropped(shape)
  if (length(axes) == 1 && axes[[1]]$largest > length(x)) {
    axes[[1]] <- positions_axis(axis_positions(axes[[1]]), axes[[1]]$largest, TRUE, FALSE)
  }
  places <- layout_of_axes(axes, x)
  if (places$length == 1 && is.null(shape$dim)) {
    return(stats::setNames(.Call(C_element, x, places), shape$names))
  }
  # A stored result does not keep `x` alive, nor make a later assignment to `x` copy it.
  with_attributes(select(x, places, store = TRUE), shape)
}

# Base code that loops over x[i] takes this short cut.
is_plain_position <- function(i, x) {
  is.null(attributes(i)) && is_count(i, length(x)) && i >= 1 && is.null(names(x)) && is_dense(x) &&
    length(dim(x)) != 1
}

vector_result_shape <- function(x, axis) {
  names <- names_at(names(x), axis_positions(axis))
  if (length(dim(x)) != 1 || axis$count == 0) {
    return(list(names = names))
  }
  list(dim = axis$count, dimnames = if (!is.null(names)) stats::setNames(list(names), names(dimnames(x))))
}

array_shape <- function(x, axes) {
  dimnames <- dimnames(x)
  for (k in seq_along(dimnames)) {
    dimnames[k] <- list(if (axes[[k]]$count > 0) names_at(dimnames[[k]], axis_positions(axes[[k]])))
  }
  list(dim = axis_field(axes, "count"), dimnames = dimnames)
}

#' @export
`[[.gpuarray` <- function(x, ..., exact = TRUE) {
  if (!is_dense(x) || !isTRUE(exact)) {
    return(on_host("[[", x, ..., exact = exact))
  }
  axes <- resolve_element(x, lapply(subscripts_of(...), gathergpu))
  if (axes[[1]]$largest > length(x)) abort("subscript out of bounds for ", shape_text(x))
  .Call(C_element, x, layout_of_axes(axes, x))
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

setMethod("which", "gpuarray", function(x, arr.ind = FALSE, useNames = TRUE) {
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
})
