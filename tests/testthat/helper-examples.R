# The examples of R's own help pages, as programs by people who never heard of this package.

# Pages that call these tell of the process or the machine, and so differ from run to run.
about_the_process <- c(
  "Sys.time", "Sys.Date", "date", "proc.time", "system.time", "Sys.getpid", "Sys.getenv", "tempfile", "tempdir", "gc",
  "gc.time", "gcinfo", "gctorture", "memory.profile", "mem.maxVSize", "Cstack_info", "search", "searchpaths",
  "conflicts", "loadedNamespaces", "getLoadedDLLs", "commandArgs", "file.info", "showConnections", "Sys.sleep",
  "getwd", "system", "system2", "pipe", "url", "socketConnection", "curlGetHeaders", "sink", "file.show", "q",
  "quit"
)

example_pages <- function(package) {
  file <- tempfile()
  on.exit(unlink(file))
  pages <- lapply(tools::Rd_db(package), function(page) {
    unlink(file)
    tools::Rd2ex(page, file, commentDontrun = TRUE, commentDonttest = TRUE)
    if (file.exists(file)) parse(file, keep.source = FALSE, encoding = "UTF-8")
  })
  names(pages) <- paste0(package, "::", sub("\\.Rd$", "", basename(names(pages))))
  called <- function(code) setdiff(all.names(code), all.vars(code))
  Filter(function(code) length(code) > 0 && !any(about_the_process %in% called(code)), pages)
}

# Runs the pages in each of these ways, at once, and returns the records by way.
run_examples <- function(pages, ways) {
  cl <- parallel::makeCluster(length(ways))
  on.exit(parallel::stopCluster(cl))
  parallel::clusterCall(cl, eval, bquote(.libPaths(.(.libPaths()))))
  run <- source(test_path("fixtures", "run-examples.R"), local = new.env(parent = baseenv()))$value
  stats::setNames(parallel::clusterApply(cl, ways, run, pages = pages), ways)
}

# For each page that differs, the first expression that does, and how. `compare` says that, or returns TRUE.
first_differences <- function(pages, actual, expected, compare) {
  unlist(sapply(names(pages), simplify = FALSE, function(page) {
    verdicts <- Map(compare, actual[[page]], expected[[page]])
    k <- Position(Negate(isTRUE), verdicts)
    if (!is.na(k)) paste(substr(deparse1(pages[[page]][[k]]), 1, 150), "--", substr(toString(verdicts[[k]]), 1, 200))
  }))
}

same_record <- function(actual, expected) {
  identical(actual, expected) || return(c("differs:", all.equal(expected, actual, tolerance = 0)))
}

# A device array prints in its own way, and warnings that depend on values are not raised.
same_result <- function(actual, expected) {
  if (!is.null(actual$error) || !is.null(expected$error)) {
    return(if (is.null(actual$error) == is.null(expected$error)) TRUE else paste("error:", actual$error))
  }
  all.equal(expected$value, actual$value, tolerance = 1e-7)
}
