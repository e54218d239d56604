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
  classes <- oldClass(x)
  foreign <- classes[seq_len(min(which(startsWith(classes, "gpu"))) - 1)]
  if (is_dense(x)) {
    x <- .Call(C_gather, x, TRUE, implicit)
  } else {
    attr(x, "gpuprecision") <- NULL
  }
  if (is.object(x) || length(foreign) > 0) oldClass(x) <- foreign
  x
}

holds_device_array <- function(x) {
  if (typeof(x) == "list") any(vapply(unclass(x), holds_device_array, NA)) else inherits(x, "gpuarray")
}

on_host <- function(.name, ...) on_host_with(.name, list(...))

on_host_with <- function(name, arguments) {
  # A class in front of ours has had its turn, and has come here by NextMethod() if it has a method.
  # So it is hidden from the second dispatch, and put back if the result keeps it.
  subclassed <- vapply(arguments, function(x) is_dense(x) && !are_operands(x), NA)
  subclass <- NULL
  # Arguments go by reference, so that a condition's call does not spell out the data.
  values <- new.env(parent = topenv())
  for (k in rev(seq_along(arguments))) {
    if (identical(arguments[[k]], omitted)) {
      arguments[k] <- alist(, )[1]
      next
    }
    value <- to_host(arguments[[k]])
    if (subclassed[[k]]) {
      subclass <- oldClass(value)
      oldClass(value) <- "cudamatrix_hidden"
    }
    symbol <- paste0("x", k)
    values[[symbol]] <- value
    arguments[[k]] <- as.name(symbol)
  }
  out <- do.call(name, arguments, envir = values)
  if (inherits(out, "cudamatrix_hidden")) oldClass(out) <- subclass
  out
}

# Stands for an empty argument, as in x[, 1].
omitted <- structure(list(), class = "cudamatrix_omitted")
