// Random variates. Each depends only on the key, the stream and its own index, so a seed gives the
// same draws however the work is split, and a short draw is the start of a longer one.
//
// Sources: Marsaglia and Tsang (2000), "A simple method for generating gamma variables"; Hoermann
// (1993), "The transformed rejection method for generating Poisson random variables" and "The
// generation of binomial random variates".
#ifndef CM_SAMPLERS_H
#define CM_SAMPLERS_H

#include "math/gamma_beta.h"
#include "math/logarithm.h"
#include "math/philox.h"

// X(identifier, name in R). WORDS is Philox's raw output.
#define CM_SAMPLERS(X)                                                                             \
  X(WORDS, "words")                                                                                \
  X(UNIFORM, "uniform")                                                                            \
  X(EXPONENTIAL, "exponential")                                                                    \
  X(NORMAL, "normal")                                                                              \
  X(GAMMA, "gamma")                                                                                \
  X(LOG_GAMMA, "log gamma")                                                                        \
  X(POISSON, "poisson")                                                                            \
  X(BINOMIAL, "binomial")

#define CM_SAMPLER_ID(id, name) CM_SAMPLE_##id,
typedef enum { CM_SAMPLERS(CM_SAMPLER_ID) CM_SAMPLER_COUNT } cm_sampler;
#undef CM_SAMPLER_ID

// Recycled doubles, or with no data one value.
typedef struct {
  const double *data;
  int64_t length;
  double value;
} cm_parameter;

// Words 0 and 1 of a counter hold an index, word 2 counts its blocks, and word 3 names the stream.
// They are combined with `origin` by exclusive or.
typedef struct cm_sampling {
  cm_sampler sampler;
  uint32_t key[2];
  cm_bits origin;
  cm_parameter parameters[2];
  void *out;
  cm_type type;
  int64_t length;
} cm_sampling;

typedef struct {
  const cm_sampling *sampling;
  int64_t index;
  uint32_t block;
} cm_source;

CM_FORMULA cm_bits cm_next_bits(cm_source *source) {
  cm_bits counter = source->sampling->origin;
  counter.word[0] ^= (uint32_t)source->index;
  counter.word[1] ^= (uint32_t)(source->index >> 32);
  counter.word[2] ^= source->block++;
  return cm_philox(counter, source->sampling->key);
}

// The cosine and sine of a fraction of a turn, by Taylor's series about the nearest quarter.
CM_FORMULA void cm_point_on_circle(double turn, double out[2]) {
  const double quarter = rint(4 * turn);
  const double angle = fma(4.0, turn, -quarter) * (CM_PI / 2);
  double cosine = 0;
  double sine = 0;
  double factorial = 355687428096000; // of 17
  CM_UNROLL
  for (int n = 17; n > 0; n -= 2) {
    sine = fma(sine, -angle * angle, 1 / factorial);
    cosine = fma(cosine, -angle * angle, n / factorial);
    factorial /= n > 1 ? n * (n - 1) : 1;
  }
  sine *= angle;
  const int turns = (int)quarter;
  const double along = (turns & 1) != 0 ? -sine : cosine;
  const double across = (turns & 1) != 0 ? cosine : sine;
  out[0] = (turns & 2) != 0 ? -along : along;
  out[1] = (turns & 2) != 0 ? -across : across;
}

// Box and Muller's pair of normal variates.
CM_FORMULA void cm_normal_pair(double for_radius, double for_angle, double out[2]) {
  const double radius = cm_quick_sqrt(-2 * cm_quick_log(for_radius));
  cm_point_on_circle(for_angle, out);
  out[0] *= radius;
  out[1] *= radius;
}

// Each of the following makes one attempt, and returns NaN if it is rejected.

// For a shape of at least 1. One block serves: 53 bits for the normal's radius, 43 for its angle,
// and 32 for the test.
CM_FORMULA double cm_try_gamma(cm_bits bits, double shape) {
  const double d = shape - 1.0 / 3;
  const uint64_t angle = (uint64_t)bits.word[2] << 11 | (bits.word[1] & 0x7FF);
  const double u = (bits.word[3] + 0.5) * 0x1p-32;
  double normal[2];
  cm_normal_pair(cm_uniform(bits, 0), ((double)angle + 0.5) * 0x1p-43, normal);
  const double square = normal[0] * normal[0];
  const double w = normal[0] / (3 * cm_quick_sqrt(d));
  const bool accepted =
      w > -1 && (u < 1 - 0.0331 * square * square ||
                 cm_quick_log(u) < 0.5 * square + d * (3 * cm_log1p(w) - w * (3 + w * (3 + w))));
  return accepted ? d * ((1 + w) * (1 + w) * (1 + w)) : NAN;
}

// A small shape gives variates too small for a double, so some callers take the logarithm.
CM_FORMULA double cm_try_any_gamma(cm_source *source, double shape, bool logarithm) {
  const double variate = cm_try_gamma(cm_next_bits(source), shape < 1 ? shape + 1 : shape);
  if (shape >= 1) {
    return logarithm ? log(variate) : variate;
  }
  // The floor keeps the difference of two such logarithms from being Inf - Inf.
  const double boost = fmax(log(cm_uniform(cm_next_bits(source), 0)) / shape, -DBL_MAX);
  return logarithm ? log(variate) + boost : exp(log(variate) + boost);
}

// Inversion, for a small mean: probability k + 1 is probability k times (rise - fall k) / (k + 1).
// It fails only if rounding leaves the probabilities' sum short of the uniform.
CM_FORMULA double cm_try_search(cm_bits bits, double probability, double rise, double fall) {
  double left = cm_uniform(bits, 0);
  for (int k = 0; probability > 0; k++) {
    if (left <= probability) {
      return k;
    }
    left -= probability;
    probability *= (rise - fall * k) / (k + 1);
  }
  return NAN;
}

// Hoermann's hat. The variate is Poisson if `size` is infinite, with mean `p`.
typedef struct {
  double a, b, centre, squeeze, height, size, p;
} cm_hat;

// Stirling's series for log(k!), to within 1e-3.
CM_FORMULA double cm_rough_log_factorial(double k) {
  const float inverse = 1 / (float)(k + 1);
  const float series = inverse * (1.0F / 12 - inverse * inverse * (1.0F / 360));
  return (k + 0.5) * cm_quick_log(k + 1) - (k + 1) + CM_LOG_SQRT_2PI + series;
}

// Whether `level` is at most the log probability of k, which for a binomial is relative to the
// mode's. A rough value decides all but the near ties, and so changes no draw.
CM_FORMULA bool cm_lies_under(double level, double k, double n, double p) {
  const bool is_poisson = isinf(n);
  const double mode = floor((n + 1) * p);
  const double rough = is_poisson
                           ? k * cm_quick_log(p) - p - cm_rough_log_factorial(k)
                           : (k - mode) * cm_quick_log(p / (1 - p)) + cm_rough_log_factorial(mode) -
                                 cm_rough_log_factorial(k) + cm_rough_log_factorial(n - mode) -
                                 cm_rough_log_factorial(n - k);
  const double error = 4e-3 + 1e-12 * (is_poisson ? k + p : n);
  if (isfinite(rough) && fabs(level - rough) > error) {
    return level < rough;
  }
  return level <= (is_poisson ? cm_log_poisson_term(k, p)
                              : cm_log_binomial_term(k, n, p) - cm_log_binomial_term(mode, n, p));
}

CM_FORMULA double cm_try_hat(cm_bits bits, cm_hat hat) {
  const double u = cm_uniform(bits, 0) - 0.5;
  const double v = cm_uniform(bits, 1);
  const double margin = 0.5 - fabs(u);
  const double k = floor((2 * hat.a / margin + hat.b) * u + hat.centre);
  if (k < 0 || k > hat.size || isinf(k)) {
    return NAN;
  }
  if (margin >= 0.07 && v <= hat.squeeze) {
    return k;
  }
  const double level = log(v * hat.height / (hat.a / (margin * margin) + hat.b));
  return cm_lies_under(level, k, hat.size, hat.p) ? k : NAN;
}

CM_FORMULA double cm_try_poisson(cm_bits bits, double mean) {
  if (mean < 10) {
    return cm_try_search(bits, exp(-mean), mean, 0);
  }
  const double b = 0.931 + 2.53 * sqrt(mean);
  const cm_hat hat = {-0.059 + 0.02483 * b,        b,        mean + 0.43, 0.9277 - 3.6224 / (b - 2),
                      1.1239 + 1.1328 / (b - 3.4), INFINITY, mean};
  return cm_try_hat(bits, hat);
}

// For p up to 1/2.
CM_FORMULA double cm_try_binomial(cm_bits bits, double n, double p) {
  if (n * p < 10) {
    const double odds = p / (1 - p);
    return cm_try_search(bits, exp(n * log1p(-p)), n * odds, odds);
  }
  const double spread = sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * spread;
  const cm_hat hat = {-0.0873 + 0.0248 * b + 0.01 * p,
                      b,
                      n * p + 0.5,
                      0.92 - 4.2 / b,
                      (2.83 + 5.1 / b) * spread,
                      n,
                      p};
  return cm_try_hat(bits, hat);
}

CM_FORMULA double cm_parameter_at(const cm_parameter *parameter, int64_t i) {
  return parameter->data == NULL ? parameter->value : parameter->data[i % parameter->length];
}

#define CM_MOST_VARIATES 4

// How many consecutive variates come from one index.
CM_SHARED int cm_variates_per_index(cm_sampler sampler) {
  if (sampler == CM_SAMPLE_WORDS) {
    return CM_MOST_VARIATES;
  }
  return sampler <= CM_SAMPLE_NORMAL ? 2 : 1;
}

// Makes one attempt at the variates of the source's index. `sampler` repeats the sampling's own,
// so that executors can pass it as a constant.
CM_FORMULA void cm_try_variate(cm_source *source, cm_sampler sampler,
                               double out[CM_MOST_VARIATES]) {
  const cm_sampling *sampling = source->sampling;
  const int count = cm_variates_per_index(sampler);
  if (count > 1) {
    const cm_bits bits = cm_next_bits(source);
    for (int k = 0; k < count; k++) {
      out[k] = sampler == CM_SAMPLE_WORDS ? bits.word[k] : cm_uniform(bits, (size_t)k);
      if (sampler == CM_SAMPLE_UNIFORM && sampling->type == CM_SINGLE) {
        out[k] = fmin(out[k], 1 - 0x1p-24);
      } else if (sampler == CM_SAMPLE_EXPONENTIAL) {
        out[k] = -cm_quick_log(out[k]);
      }
    }
    if (sampler == CM_SAMPLE_NORMAL) {
      cm_normal_pair(out[0], out[1], out);
    }
    return;
  }
  const double first = cm_parameter_at(&sampling->parameters[0], source->index);
  if (sampler == CM_SAMPLE_POISSON) {
    out[0] = cm_try_poisson(cm_next_bits(source), first);
  } else if (sampler == CM_SAMPLE_BINOMIAL) {
    const double p = cm_parameter_at(&sampling->parameters[1], source->index);
    const double rarer = cm_try_binomial(cm_next_bits(source), first, fmin(p, 1 - p));
    out[0] = p > 0.5 ? first - rarer : rarer;
  } else {
    out[0] = cm_try_any_gamma(source, first, sampler == CM_SAMPLE_LOG_GAMMA);
  }
}

// Fills the indices first, first + step, ... below `end`. One loop both retries and moves on, so a
// GPU thread does not wait while its neighbours retry.
CM_FORMULA void cm_draw(const cm_sampling *sampling, cm_sampler sampler, int64_t first, int64_t end,
                        int64_t step) {
  const int count = cm_variates_per_index(sampler);
  cm_source source = {sampling, first, 0};
  while (source.index < end) {
    double out[CM_MOST_VARIATES] = {0, 0, 0, 0};
    cm_try_variate(&source, sampler, out);
    const bool accepted = !isnan(out[0]);
    for (int k = 0; k < count; k++) {
      if (accepted && source.index * count + k < sampling->length) {
        cm_save(sampling->out, sampling->type, source.index * count + k, out[k]);
      }
    }
    source.index += accepted ? step : 0;
    source.block = accepted ? 0 : source.block;
  }
}

#endif
