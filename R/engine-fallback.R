# Hands a call that has no device implementation to base R.

# The ordinary twin of anything that carries our classes.
to_host <- function(x, implicit = TRUE) {
  if (is_sparse(x)) {
    return(download_sparse(x, implicit))
  }
  if (typeof(x) == "list" && holds_device_array(x)) {
    classes <- setdiff(oldClass(x), "gpuqr")
    oldClass(x) <- NULL
    x[] <- lapply(x, to_host, implicit)
    oldClass(x) <- classes
  }
  if (!inherits(x, "gpuarray")) {
    return(x)
  }
  foreign <- unlist(foreign_classes(x), use.names = FALSE)
  if (is_dense(x)) {
    x <- .Call(C_gather, x, TRUE, implicit)
  } else {
    attr(x, "gpuprecision") <- NULL
  }
  if (is.object(x) || length(foreign) > 0) oldClass(x) <- foreign
  x
}

on_host <- function(.name, ...) on_host_with(.name, list(...))

# The subscripts may be empty.
subscript_on_host <- function(.name, x, ..., value) {
  subscripts <- stats::setNames(subscripts_of(...), ...names())
  on_host_with(.name, c(list(x), subscripts, if (!missing(value)) list(value = value)))
}

# The branches stay unevaluated until base R wants them.
choose_on_host <- function(test, yes, no) base::ifelse(to_host(test), to_host(yes), to_host(no))

# The result is complex, and stats would leave our class on it.
transform_on_host <- function(.name, ...) to_host(getExportedValue("stats", .name)(...))

on_host_with <- function(name, arguments) {
  row <- method_table[[name]]
  dispatches <- is.null(row) || is_s3(row)
  # A method may have its own name for the first argument.
  if (dispatches && name != "c" && !endsWith(name, "bind") && !is.null(names(arguments))) names(arguments)[[1]] <- ""
  # Arguments go by reference, so that a condition's call does not spell out the data.
  values <- new.env(parent = topenv())
  hidden <- NULL
  for (k in rev(seq_along(arguments))) {
    if (identical(arguments[[k]], omitted)) {
      arguments[k] <- alist(, )[1]
      next
    }
    value <- to_host(arguments[[k]])
    # A class in front of ours has had its turn, and has come here by NextMethod() if it has a method.
    # So it is hidden from the second dispatch, and put back if the result keeps it.
    classes <- if (dispatches && is_dense(arguments[[k]])) foreign_classes(arguments[[k]])
    if (length(classes$before) > 0) {
      hidden <- classes$before
      oldClass(value) <- c("cudamatrix_hidden", classes$after)
    }
    symbol <- paste0("x", k)
    values[[symbol]] <- value
    arguments[[k]] <- as.name(symbol)
  }
  values[[name]] <- host_function(name, row, any(unlist(eapply(values, isS4))))
  out <- do.call(name, arguments, envir = values)
  if (inherits(out, "cudamatrix_hidden")) oldClass(out) <- c(hidden, oldClass(out)[-1])
  out
}

# A Matrix object, say, needs the S4 generic that its package has made of the function.
host_function <- function(name, row, has_s4_argument) {
  original <- if (is.null(row)) get(name, baseenv()) else home_function(row)
  generic <- if (has_s4_argument && !is.primitive(original)) methods::getGeneric(name)
  if (is.null(generic)) original else generic
}
