# Both of these download only what they show.

#' @export
print.gpuarray <- function(x, ...) {
  if (!are_operands(x)) {
    print(gathergpu(x), ...)
    return(invisible(x))
  }
  extents <- extents_of(x)
  most <- if (length(extents) == 1) 20 else c(10, 6, 2, rep(1, length(extents)))[seq_along(extents)]
  shown <- pmin(extents, most)
  first <- gathergpu(do.call(`[`, c(list(x), lapply(shown, seq_len), drop = FALSE)))
  cat("<", kind_name(x), ": ", description(x), ">\n", sep = "")
  print(first, ...)
  if (any(shown < extents)) {
    cat("(the first ", paste(shown, collapse = " x "), " shown)\n", sep = "")
  }
  invisible(x)
}

#' @importFrom utils str
#' @export
str.gpuarray <- function(object, ...) {
  if (!is_dense(object)) {
    return(str(gathergpu(object), ...))
  }
  shown <- min(length(object), 5)
  values <- vapply(host_vector(slice(object, 1, shown)), format, "", digits = 3)
  cat("", kind_name(object), paste0("[", description(object), "]"), values)
  cat(if (shown < length(object)) " ...", "\n", sep = "")
  invisible()
}

description <- function(x) paste0(shape_text(x), ", ", storage_type(x), ", on ", gpubackend())

kind_name <- function(x) if (is.null(dim(x))) "gpuvector" else if (is.matrix(x)) "gpumatrix" else "gpuarray"
