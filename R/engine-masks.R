# The masks on the search path, which must change nothing for ordinary objects.
#
# An exported mask calls base R's function, and so adds a frame. That would show in the call of an error,
# and in match.call() and parent.frame(). So attaching replaces it by base R's own function, as this R has
# it, with a test for device arrays in front. The test needs only base R, so that the result can be sent to
# a process that lacks the package.

attached_masks <- new.env()

is_device_test <- function(argument, classes) bquote(is.object(.(argument)) && inherits(.(argument), .(classes)))

# The statements that return the row's result if any argument is on the device.
device_tests <- function(row) {
  table <- own_object(quote(method_table))
  dispatch <- bquote(return(.External2(.(own_object(quote(C_dispatch))), .(table)[[.(row$name)]])))
  dispatch <- with_resolved_function(row$formals, dispatch, own_object)
  if (identical(row$device[[1]], quote(...))) {
    return(bquote(for (.argument in list(...)) if (.(is_device_test(quote(.argument), row$classes))) .(dispatch)))
  }
  tests <- lapply(row$device, function(argument) {
    bquote(!missing(.(argument)) && .(is_device_test(argument, row$classes)))
  })
  bquote(if (.(Reduce(function(a, b) call("||", a, b), tests))) .(dispatch))
}

# identical() must look inside lists too.
list_test <- quote(
  if (is.list(x) && is.list(y) && isNamespaceLoaded("cudamatrix")) {
    x <- cudamatrix:::to_host(x)
    y <- cudamatrix:::to_host(y)
  }
)

with_statements_in_front <- function(f, statements) {
  as.function(c(formals(f), as.call(c(quote(`{`), statements, body(f)))), environment(f))
}

# R takes max.col() for a method of max(), as it does base R's. R CMD check then wants dots and a registration.
#' @rawNamespace S3method(max, col)
with_dots <- function(f) `formals<-`(f, value = c(formals(f), formals(function(...) NULL)))

# If another package has already masked a function, its version must stay in force. Ours then steps
# aside, and R/engine-s4.R has given theirs a method for device arrays if it is an S4 generic.
attach_masks <- function(package) {
  for (row in table_rows(is_masked)) {
    if (row$reach != "prompt" && !exists(row$name, package, inherits = FALSE)) next
    original <- home_function(row)
    below <- get0(row$name, parent.env(package), mode = "function", ifnotfound = original)
    if (!identical(below, original)) {
      rm(list = intersect(row$name, names(package)), envir = package)
    } else if (!is.primitive(original)) {
      tests <- c(device_tests(row), if (row$name == "identical") list_test)
      mask <- with_statements_in_front(original, tests)
      package[[row$name]] <- attached_masks[[row$name]] <- if (row$name == "max.col") with_dots(mask) else mask
    }
  }
  # The masks are no conflict, so library() need not list them.
  package$.conflicts.OK <- TRUE
}

# Whether `f` is this function of the table: base R's, one of our masks, or an S4 generic made from it.
is_version_of <- function(f, name) {
  row <- method_table[[name]]
  identical(f, attached_masks[[name]]) || identical(f, home_function(row)) || identical(f, topenv()[[name]]) ||
    isS4(f) && extends_row(f, row)
}

#' Masked functions
#'
#' Many functions of base R and `stats`, such as [base::rowSums()], [base::svd()] and [stats::var()], cannot
#' be given methods. So the package exports functions of the same names and arguments. With no argument on
#' the device they are base R's own, and their help is base R's: see `?base::svd`, for example.
#'
#' A package that was attached earlier keeps its own version of such a function. Whichever is loaded first,
#' an S4 generic that a package has made of one, as Matrix and Bioconductor do, gets a method for device arrays.
#'
#' They differ from base R's only to code that inspects them, as printing one or [trace()] does.
#'
#' Your own package reaches the masks by `importFrom(cudamatrix, svd)` or `cudamatrix::svd()`. Those of
#' `identical()` and `is.vector()` are on the search path only.
#'
#' @return What the base function returns. [gpuarray] says which results stay on the device.
#' @examples
#' x <- creategpu(c(3, -1, 2))
#' pmax(0, x)
#' order(x)
#' @name masks
#' @evalRd sprintf("\\alias{%s}", gsub("%", "\\%", asNamespace("cudamatrix")$masked_names(), fixed = TRUE))
NULL
