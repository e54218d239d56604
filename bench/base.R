# Times base R beside cudamatrix, on the headline cases and on whole jobs. Run it from the project's root. Its
# argument is a pattern for their names.
source("bench/setup.R")
source("bench/jobs.R")
pattern <- c(commandArgs(TRUE), "")[[1]]

report <- function(name, ours, base) {
  cat(sprintf("%-26s %9.4g ms, base R %9.4g ms: %.3g times\n", name, ours, base, base / ours))
}

once_ms <- function(code) 1000 * system.time(code)[["elapsed"]]

is_wanted <- function(case) identical(case$sizes, "fixed") && !is.null(case$base) && grepl(pattern, case$name)

for (case in Filter(is_wanted, cases)) {
  trial <- trials_of(case)[[1]]
  frame <- group_frame(trial, inputs, 1)
  ordinary <- gathergpu(mget(inputs_named_in(case$base, trial, inputs), frame))
  count <- calls_at_a_time(trial)
  base <- once_ms(for (k in seq_len(count)) eval(case$base, ordinary, frame))
  report(case$name, median_ms(function() eval(timed_code(trial), frame), 0.5) / count, base / count)
}

for (name in grep(pattern, names(jobs), value = TRUE)) {
  job <- jobs[[name]]
  set.seed(1)
  data <- job$inputs()
  base <- once_ms(expected <- do.call(job$base, data))
  shown <- c(job$shown, identity)[[1]]
  if (!agree(shown(do.call(job$run, data)), shown(expected), "double")) stop(name, " gives a wrong result")
  report(name, median_ms(function() do.call(job$run, data), 0.5), base)
}
