# Errors and messages.

abort <- function(..., class = NULL, fields = list()) {
  stop(do.call(errorCondition, c(list(paste0(...), class = c(class, "cudamatrix_error")), fields)))
}

# The C code calls the next six.
abort_out_of_memory <- function(message) abort(message, class = "cudamatrix_out_of_memory")

abort_device_error <- function(message) abort(message, class = "cudamatrix_device_error")

announce_cpu_backend <- function(reason) message("cudamatrix is using the CPU: ", reason)

collect_garbage <- function(full) gc(verbose = FALSE, full = full)

# Whether the C code that calls this is save() or its kin, writing version 2 of R's format.
is_saving_without_hooks <- function(unused, above = 1) {
  frame <- sys.nframe() - above
  is_running(frame, list(save, saveRDS, serialize)) && isTRUE(sys.frame(frame)$version == 2)
}

check_implicit_download <- function(length) {
  policy <- getOption("cudamatrix.implicit", "allow")
  if (identical(policy, "allow") || is_saving_without_hooks(above = 2)) {
    return()
  }
  message <- paste0(
    "implicit download of a device array of ", count_text(length),
    " elements, by a call that has no device method; gathergpu() makes it explicit"
  )
  if (identical(policy, "warn")) {
    warning(message, call. = FALSE)
  } else if (identical(policy, "error")) {
    abort(message)
  } else {
    abort("option cudamatrix.implicit must be \"allow\", \"warn\" or \"error\"")
  }
}

count_text <- function(n) format(n, scientific = FALSE, trim = TRUE)

shape_text <- function(x) {
  if (is.null(dim(x))) paste("length", count_text(length(x))) else paste(dim(x), collapse = " x ")
}

kind_text <- function(x) if (is.object(x) && !inherits(x, "gpuarray")) class(x)[[1]] else typeof(x)

# Whether the frame of this number belongs to one of the functions.
is_running <- function(frame, functions) frame > 0 && any(vapply(functions, identical, NA, sys.function(frame)))
