# Saves a sample of base R's answer to each trial that is checked that way. bench/run.R starts it, with a pattern for
# the cases, the seed of the sizes and a file for the answers.
source("bench/setup.R")
arguments <- commandArgs(TRUE)

# Starts base R on a group's ordinary data, in forked processes.
start_group <- function(trials) {
  frame <- group_frame(trials[[1]], inputs, as.integer(arguments[[2]]))
  trials <- Filter(function(trial) is.null(trial$holds), trials)
  used_by <- function(trial) inputs_named_in(trial$base, trial, inputs)
  used <- function(trials) as.character(unique(unlist(lapply(trials, used_by))))
  by_element <- vapply(trials, `[[`, NA, "each")
  whole <- list2env(gathergpu(mget(used(trials[!by_element]), frame)), parent = frame)
  sampled <- lapply(mget(used(trials[by_element]), frame), function(x) gathergpu(x[spread_over(length(x))]))
  reference <- function(trial) {
    ordinary <- if (trial$each) list2env(sampled, parent = frame) else new.env(parent = whole)
    try(sample_of(suppressWarnings(eval(with_result(trial$base), ordinary))))
  }
  parallel::mcparallel(parallel::mclapply(trials, reference, mc.cores = 5))
}

jobs <- lapply(select_trials(cases, arguments[[1]]), start_group)
saveRDS(do.call(c, unname(parallel::mccollect(jobs))), arguments[[3]])
