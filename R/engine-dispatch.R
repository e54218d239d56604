# Makes functions from the rows of the method table. Each hands its own frame to cm_r_dispatch(), which
# examines the arguments and calls the row's implementation.

as_symbols <- function(names) as.pairlist(lapply(names, as.name))

# A call of an implementation, to which the dispatcher adds the user's arguments. It names the package
# because a mask's frame does not see our namespace.
start_of_call <- function(implementation, name) {
  if (!is.null(implementation)) {
    takes_name <- names(formals(eval(implementation, topenv())))[[1]] == ".name"
    as.call(c(own_object(implementation), if (takes_name) list(.name = name)))
  }
}

own_object <- function(symbol) call(":::", quote(cudamatrix), symbol)

table_rows <- function(wanted = is.list) Filter(wanted, as.list(method_table, sorted = TRUE))

is_masked <- function(row) is_exported(row) || row$reach == "prompt"

home_function <- function(row) getExportedValue(row$home, row$name)

# `FUN` may name a function that only the caller can see. Where "*" is the default, it is not the same as `*`.
with_resolved_function <- function(formals, dispatch) {
  if (!"FUN" %in% names(formals)) {
    return(dispatch)
  }
  wanted <- quote(!missing(FUN) && !is.function(FUN))
  if (identical(formals$FUN, "*")) wanted <- bquote(.(wanted) && !identical(FUN, "*"))
  # match.fun() takes twice as long.
  found <- quote(if (is.character(FUN)) get(FUN, envir = parent.frame(), mode = "function") else match.fun(FUN))
  call("{", bquote(if (.(wanted)) FUN <- .(found)), dispatch)
}

# `row` is an expression for the row, in `environment`.
dispatching_function <- function(formals, row, environment, first_attempt = NULL) {
  body <- with_resolved_function(formals, bquote(.External2(C_dispatch, .(row))))
  if (!is.null(first_attempt)) {
    body <- bquote({
      out <- .(first_attempt)
      if (is.null(out)) .(body) else out
    })
  }
  as.function(c(formals, body), environment)
}

# The S3 methods and the exported masks. A row's classes share one method, without which R would use
# neither for an operator between them.
define_methods <- function(namespace) {
  for (row in table_rows()) {
    names <- c(if (is_exported(row)) row$name, if (is_s3(row)) paste0(row$name, ".", s3_classes(row)))
    in_table <- bquote(method_table[[.(row$name)]])
    method <- dispatching_function(row$formals, in_table, namespace, first_attempts[[row$name]])
    for (name in names) assign(name, method, namespace)
  }
}

is_exported <- function(row) row$reach %in% c("mask", "both")

is_s3 <- function(row) row$reach %in% c("S3", "group", "both")

# Looking for a method in vain takes R a microsecond, so the short ways are found at the first class.
s3_classes <- function(row) c(row$classes, if (row$name %in% names(first_attempts)) c("gpumatrix", "gpuvector"))

# The lines of NAMESPACE, which must not depend on the version of R that writes them.
namespace_directives <- function() {
  unlist(lapply(table_rows(), function(row) {
    export <- sprintf("export(\"%s\")", row$name)
    # R would take a mask for the generic.
    generic <- if (row$reach == "both") paste0(row$home, "::", row$name) else dQuote(row$name, FALSE)
    methods <- sprintf("S3method(%s, %s)", generic, s3_classes(row))
    if (row$since == "4.2.0") {
      return(c(if (is_exported(row)) export, if (is_s3(row)) methods))
    }
    sprintf("if (getRversion() %s \"%s\") %s", c("<", rep(">=", length(methods))), row$since, c(export, methods))
  }), use.names = FALSE)
}

# The functions that the package masks in any version of R, for the help page.
masked_names <- function() names(table_rows(function(row) is_masked(row) || row$since != "4.2.0"))
