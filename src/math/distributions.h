// The distribution functions' rows of the operator table. The options are the last operand.
#ifndef CM_DISTRIBUTIONS_H
#define CM_DISTRIBUTIONS_H

#include "math/gamma_beta.h"
#include "math/location_scale.h"

// For a value and one parameter, or a value and two.
#define CM_WITH_ONE(X, id, name, formula)                                                          \
  X(id, name, 3, REAL, isnan(a) || isnan(b) ? cm_missing_of(a, b) : (formula))
#define CM_WITH_TWO(X, id, name, formula)                                                          \
  X(id, name, 4, REAL,                                                                             \
    isnan(a) || isnan(b) || isnan(c) ? cm_missing_of(cm_missing_of(a, b), c) : (formula))

#define CM_DISTRIBUTION_OPERATORS(X)                                                               \
  CM_WITH_TWO(X, DNORM, "dnorm", cm_dnorm(a, b, c, d))                                             \
  CM_WITH_TWO(X, PNORM, "pnorm", cm_pnorm(a, b, c, d))                                             \
  CM_WITH_TWO(X, QNORM, "qnorm", cm_qnorm(a, b, c, d))                                             \
  CM_WITH_TWO(X, DLNORM, "dlnorm", cm_dlnorm(a, b, c, d))                                          \
  CM_WITH_TWO(X, PLNORM, "plnorm", cm_plnorm(a, b, c, d))                                          \
  CM_WITH_TWO(X, QLNORM, "qlnorm", exp(cm_qnorm(a, b, c, d)))                                      \
  CM_WITH_TWO(X, DLOGIS, "dlogis", cm_dlogis(a, b, c, d))                                          \
  CM_WITH_TWO(X, PLOGIS, "plogis", cm_plogis(a, b, c, d))                                          \
  CM_WITH_TWO(X, QLOGIS, "qlogis", cm_qlogis(a, b, c, d))                                          \
  CM_WITH_ONE(X, DEXP, "dexp", cm_dexp(a, 1 / b, c))                                               \
  CM_WITH_ONE(X, PEXP, "pexp", cm_pexp(a, 1 / b, c))                                               \
  CM_WITH_ONE(X, QEXP, "qexp", cm_qexp(a, 1 / b, c))                                               \
  CM_WITH_TWO(X, DUNIF, "dunif", cm_dunif(a, b, c, d))                                             \
  CM_WITH_TWO(X, PUNIF, "punif", cm_punif(a, b, c, d))                                             \
  CM_WITH_TWO(X, QUNIF, "qunif", cm_qunif(a, b, c, d))                                             \
  CM_WITH_TWO(X, DGAMMA, "dgamma", cm_density(cm_log_dgamma(a, b, c), d))                          \
  CM_WITH_TWO(X, PGAMMA, "pgamma", cm_probability(cm_pgamma(a, b, c), d))                          \
  CM_WITH_ONE(X, DCHISQ, "dchisq", cm_density(cm_log_dgamma(a, b / 2, 2), c))                      \
  CM_WITH_ONE(X, PCHISQ, "pchisq", cm_probability(cm_pgamma(a, b / 2, 2), c))                      \
  CM_WITH_TWO(X, DBETA, "dbeta", cm_density(cm_log_dbeta(a, b, c), d))                             \
  CM_WITH_TWO(X, PBETA, "pbeta", cm_probability(cm_pbeta(a, 1 - a, b, c), d))                      \
  CM_WITH_ONE(X, DT, "dt", cm_density(cm_log_dt(a, b), c))                                         \
  CM_WITH_ONE(X, PT, "pt", cm_probability(cm_pt(a, b), c))                                         \
  CM_WITH_TWO(X, DF, "df", cm_density(cm_log_df(a, b, c), d))                                      \
  CM_WITH_TWO(X, PF, "pf", cm_probability(cm_pf(a, b, c), d))                                      \
  CM_WITH_TWO(X, DBINOM, "dbinom", cm_density(cm_log_dbinom(a, b, c), d))                          \
  CM_WITH_TWO(X, PBINOM, "pbinom", cm_probability(cm_pbinom(a, b, c), d))                          \
  CM_WITH_ONE(X, DPOIS, "dpois", cm_density(cm_log_dpois(a, b), c))                                \
  CM_WITH_ONE(X, PPOIS, "ppois", cm_probability(cm_ppois(a, b), c))

#endif
