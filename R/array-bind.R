# Joining arrays.

#' @export
c.gpuarray <- function(..., recursive = FALSE, use.names = TRUE) {
  parts <- without_null(list(...))
  if (!all_operands(parts)) {
    return(on_host("c", ..., recursive = recursive, use.names = use.names))
  }
  names <- NULL
  if (use.names && (!is.null(names(parts)) || any(lengths(lapply(parts, names)) > 0))) {
    names <- names(do.call(c, lapply(parts, function(x) stats::setNames(raw(length(x)), names(x)))))
  }
  with_attributes(if (length(parts) == 1) bare(parts[[1]]) else concatenate(parts), list(names = names))
}

#' @export
cbind.gpuarray <- function(..., deparse.level = 1) {
  level <- if (missing(deparse.level)) callers_deparse_level(parent.frame()) else deparse.level
  bind_arrays("cbind", label_parts(list(...), substitute(list(...)), level))
}

#' @export
rbind.gpuarray <- function(..., deparse.level = 1) {
  level <- if (missing(deparse.level)) callers_deparse_level(parent.frame()) else deparse.level
  bind_arrays("rbind", label_parts(list(...), substitute(list(...)), level))
}

#' @export
cbind.gpusparse <- cbind.gpuarray

#' @export
rbind.gpusparse <- rbind.gpuarray

# R 4.2 does not pass this argument on to a method.
callers_deparse_level <- function(frame) get0("deparse.level", frame, inherits = FALSE, ifnotfound = 1)

# Names each untagged vector after its expression.
label_parts <- function(parts, call, level) {
  labels <- names_or_blanks(parts)
  for (k in which(!nzchar(labels) & lengths(lapply(parts, dim)) != 2)) {
    if (level == 2 || level == 1 && is.name(call[[k + 1]])) labels[[k]] <- deparse1(call[[k + 1]])
  }
  stats::setNames(parts, labels)
}

bind_arrays <- function(name, parts) {
  if (any(vapply(parts, is_sparse, NA))) {
    return(bind_sparse(name, parts))
  }
  if (!all_operands(without_null(parts))) {
    return(on_host_with(name, c(parts, deparse.level = 0)))
  }
  along <- if (name == "cbind") 1 else 2
  parts <- lapply(parts, function(x) if (is.null(x)) logical() else x)
  is_matrix <- vapply(parts, is.matrix, NA, USE.NAMES = FALSE)
  extent <- bound_extent(parts, is_matrix, along)
  widths <- as.double(lengths(parts) > 0 | extent == 0)
  widths[is_matrix] <- vapply(parts[is_matrix], function(x) dim(x)[[3 - along]], 1)
  sides <- c(along, 3 - along)
  dimnames <- dimnames_if_any(
    shared_labels(parts, along, extent), joined_labels(parts, is_matrix, along, widths)
  )
  if (extent == 0 && is.null(dimnames)) dimnames <- list(NULL, NULL)
  shape <- list(dim = c(extent, sum(widths))[sides], dimnames = dimnames[sides])
  with_attributes(.Call(C_bind, parts, widths, extent, along == 2), shape)
}

bound_extent <- function(parts, is_matrix, along) {
  lengths <- lengths(parts[!is_matrix])
  extents <- vapply(parts[is_matrix], function(x) dim(x)[[along]], 1)
  lines <- c("rows", "columns")[[along]]
  if (any(extents != extents[1])) {
    abort("number of ", lines, " of matrices must match, but they are ", toString(count_text(extents)))
  }
  extent <- check_extent(if (any(is_matrix)) extents[[1]] else max(lengths), "length")
  if (any(lengths > 0 & (lengths > extent | extent %% lengths != 0))) {
    warning("number of ", lines, " of result is not a multiple of vector length", call. = FALSE)
  }
  extent
}

shared_labels <- function(parts, along, extent) {
  candidates <- lapply(parts, function(x) {
    if (length(dim(x)) == 2) dimnames(x)[[along]] else if (length(x) == extent) names(x)
  })
  Find(Negate(is.null), candidates)
}

joined_labels <- function(parts, is_matrix, along, widths) {
  labels <- as.list(names(parts))
  labels[!nzchar(names(parts)) | widths == 0] <- list(NULL)
  labels[is_matrix] <- lapply(parts[is_matrix], function(x) dimnames(x)[[3 - along]])
  if (any(lengths(labels) > 0)) {
    unlist(Map(function(given, width) if (is.null(given)) character(width) else given, labels, widths))
  }
}
