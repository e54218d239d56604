# What roxygen writes from the method table, when `make docs` runs.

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

# The lines of a table of the functions that have a "dense" or a "sparse" form, by topic.
function_list <- function(form) {
  has_form <- function(row) !is.null(row[[form]]) || form == "dense" && row$name %in% names(first_attempts)
  entry <- function(row) sprintf(if (row$reach == "group") "the group [%s]" else "`%s`", row$name)
  cells <- vapply(rows_by_topic(), function(rows) toString(vapply(Filter(has_form, rows), entry, "")), "")
  c("| Topic | Functions |", "|---|---|", sprintf("| %s | %s |", names(cells), cells)[nzchar(cells)])
}
