// The one table of element-wise operators, read by the expression graph and by every executor.
//
// A row is X(identifier, name in R, operand count, result rule, formula in a, b, c and d).
#ifndef CM_OPERATORS_H
#define CM_OPERATORS_H

#include "math/arithmetic.h"
#include "math/densities.h"
#include "math/distributions.h"
#include "math/gamma.h"
#include "math/logarithm.h"
#include "math/rounding.h"

#define CM_MAX_OPERANDS 4

typedef enum {
  CM_RULE_LOGICAL, // logical
  CM_RULE_NUMBER,  // the operands' common type, at least integer
  CM_RULE_REAL,    // the operands' common type, at least floating point
  CM_RULE_EXTREME, // a type that holds any of the operands, at least integer
  CM_RULE_CHOICE   // a type that holds any operand but the first
} cm_result_rule;

// Math libraries need not keep the payload that tells NA from NaN. And where NA meets NaN in
// arithmetic, the payload would depend on the order in which a compiler put the operands.
#define CM_KEEP_NA(formula) (isnan(a) ? a : (formula))

// Short and common: the GPU executor has these inline. They must accept any bit pattern.
#define CM_INLINE_OPERATORS(X)                                                                     \
  X(COPY, "copy", 1, NUMBER, a)                                                                    \
  X(ADD, "+", 2, NUMBER, CM_KEEP_NA(a + b))                                                        \
  X(SUBTRACT, "-", 2, NUMBER, CM_KEEP_NA(a - b))                                                   \
  X(MULTIPLY, "*", 2, NUMBER, CM_KEEP_NA((a) * (b)))                                               \
  X(DIVIDE, "/", 2, REAL, CM_KEEP_NA(a / b))                                                       \
  X(NEGATE, "negate", 1, NUMBER, CM_KEEP_NA(-a))                                                   \
  X(SQUARE, "square", 1, REAL, (a) * (a))                                                          \
  X(ABS, "abs", 1, NUMBER, CM_KEEP_NA(fabs(a)))                                                    \
  X(SQRT, "sqrt", 1, REAL, sqrt(a))                                                                \
  X(EXP, "exp", 1, REAL, exp(a))                                                                   \
  X(LOG, "log", 1, REAL, log(a))                                                                   \
  X(LOG1P, "log1p", 1, REAL, cm_log1p(a))                                                          \
  X(TRUNC, "trunc", 1, REAL, CM_KEEP_NA(trunc(a)))                                                 \
  X(EQUAL, "==", 2, LOGICAL, cm_compared(a, b, a == b))                                            \
  X(UNEQUAL, "!=", 2, LOGICAL, cm_compared(a, b, a != b))                                          \
  X(LESS, "<", 2, LOGICAL, cm_compared(a, b, a < b))                                               \
  X(AT_MOST, "<=", 2, LOGICAL, cm_compared(a, b, a <= b))                                          \
  X(GREATER, ">", 2, LOGICAL, cm_compared(a, b, a > b))                                            \
  X(AT_LEAST, ">=", 2, LOGICAL, cm_compared(a, b, a >= b))                                         \
  X(AND, "&", 2, LOGICAL, cm_and(a, b))                                                            \
  X(OR, "|", 2, LOGICAL, cm_or(a, b))                                                              \
  X(NOT, "!", 1, LOGICAL, cm_compared(a, a, a == 0))                                               \
  X(IS_NA, "is.na", 1, LOGICAL, isnan(a) ? 1 : 0)                                                  \
  X(IS_FINITE, "is.finite", 1, LOGICAL, isfinite(a) ? 1 : 0)                                       \
  X(IFELSE, "ifelse", 3, CHOICE, cm_choose(a, b, c))                                               \
  X(PMIN, "pmin", 2, EXTREME, isnan(b) || b < a ? b : a)                                           \
  X(PMAX, "pmax", 2, EXTREME, isnan(b) || b > a ? b : a)                                           \
  X(SQUARED_DEVIATION, "squared deviation", 2, REAL, isnan(a) ? cm_na() : (a - b) * (a - b))

#define CM_CALLED_OPERATORS(X)                                                                     \
  X(POWER, "^", 2, REAL, cm_power(a, b))                                                           \
  X(MODULO, "%%", 2, NUMBER, cm_modulo(a, b))                                                      \
  X(FLOOR_DIVIDE, "%/%", 2, NUMBER, cm_floor_divide(a, b))                                         \
  X(IS_NAN, "is.nan", 1, LOGICAL, isnan(a) && !cm_is_na(a) ? 1 : 0)                                \
  X(IS_INFINITE, "is.infinite", 1, LOGICAL, isinf(a) ? 1 : 0)                                      \
  X(PMIN_PRESENT, "pmin present", 2, EXTREME, isnan(a) || b < a ? b : a)                           \
  X(PMAX_PRESENT, "pmax present", 2, EXTREME, isnan(a) || b > a ? b : a)                           \
  X(SIGN, "sign", 1, REAL, CM_KEEP_NA((a > 0) - (a < 0)))                                          \
  X(UNIT_SCALE, "unit scale", 1, REAL, cm_unit_scale(a))                                           \
  X(FLOOR, "floor", 1, REAL, CM_KEEP_NA(floor(a)))                                                 \
  X(CEILING, "ceiling", 1, REAL, CM_KEEP_NA(ceil(a)))                                              \
  X(ROUND, "round", 2, REAL, cm_round(a, b))                                                       \
  X(SIGNIF, "signif", 2, REAL, cm_signif(a, b))                                                    \
  X(EXPM1, "expm1", 1, REAL, CM_KEEP_NA(expm1(a)))                                                 \
  X(LOG2, "log2", 1, REAL, cm_log_base(a, 2))                                                      \
  X(LOG10, "log10", 1, REAL, cm_log_base(a, 10))                                                   \
  X(LOG_BASE, "log base", 2, REAL, cm_log_base(a, b))                                              \
  X(COS, "cos", 1, REAL, CM_KEEP_NA(cos(a)))                                                       \
  X(SIN, "sin", 1, REAL, CM_KEEP_NA(sin(a)))                                                       \
  X(TAN, "tan", 1, REAL, CM_KEEP_NA(tan(a)))                                                       \
  X(COSPI, "cospi", 1, REAL, CM_KEEP_NA(cm_cospi(a)))                                              \
  X(SINPI, "sinpi", 1, REAL, CM_KEEP_NA(cm_sinpi(a)))                                              \
  X(TANPI, "tanpi", 1, REAL, CM_KEEP_NA(cm_tanpi(a)))                                              \
  X(ACOS, "acos", 1, REAL, CM_KEEP_NA(acos(a)))                                                    \
  X(ASIN, "asin", 1, REAL, CM_KEEP_NA(asin(a)))                                                    \
  X(ATAN, "atan", 1, REAL, CM_KEEP_NA(atan(a)))                                                    \
  X(ATAN2, "atan2", 2, REAL, isnan(a) || isnan(b) ? cm_missing_of(a, b) : atan2(a, b))             \
  X(COSH, "cosh", 1, REAL, CM_KEEP_NA(cosh(a)))                                                    \
  X(SINH, "sinh", 1, REAL, CM_KEEP_NA(sinh(a)))                                                    \
  X(TANH, "tanh", 1, REAL, CM_KEEP_NA(tanh(a)))                                                    \
  X(ACOSH, "acosh", 1, REAL, CM_KEEP_NA(acosh(a)))                                                 \
  X(ASINH, "asinh", 1, REAL, CM_KEEP_NA(asinh(a)))                                                 \
  X(ATANH, "atanh", 1, REAL, CM_KEEP_NA(atanh(a)))                                                 \
  X(GAMMA_KERNEL, "gamma kernel", 4, REAL, CM_KEEP_NA(cm_gamma_kernel(a, b, c, d)))                \
  X(BETA_KERNEL, "beta kernel", 4, REAL, CM_KEEP_NA(cm_beta_kernel(a, b, c, d)))                   \
  X(T_KERNEL, "t kernel", 3, REAL, CM_KEEP_NA(cm_t_kernel(a, b, c)))                               \
  X(F_KERNEL, "f kernel", 4, REAL, CM_KEEP_NA(cm_f_kernel(a, b, c, d)))                            \
  X(GAMMA, "gamma", 1, REAL, CM_KEEP_NA(cm_gamma(a)))                                              \
  X(LGAMMA, "lgamma", 1, REAL, CM_KEEP_NA(cm_lgamma(a)))                                           \
  X(DIGAMMA, "digamma", 1, REAL, CM_KEEP_NA(cm_digamma(a)))                                        \
  X(TRIGAMMA, "trigamma", 1, REAL, CM_KEEP_NA(cm_trigamma(a)))                                     \
  X(BETA, "beta", 2, REAL, cm_beta(a, b))                                                          \
  X(LBETA, "lbeta", 2, REAL, cm_lbeta(a, b))                                                       \
  CM_DISTRIBUTION_OPERATORS(X)

#define CM_OPERATORS(X) CM_INLINE_OPERATORS(X) CM_CALLED_OPERATORS(X)

#define CM_OPERATOR_ID(id, name, arity, rule, formula) CM_OP_##id,
// LOOKUP reads memory and so has no formula: operand a is a position in a table.
typedef enum { CM_OPERATORS(CM_OPERATOR_ID) CM_OP_LOOKUP } cm_op;
#undef CM_OPERATOR_ID

#define CM_INLINE_ID(id, ...) CM_INLINE_##id,
enum { CM_INLINE_OPERATORS(CM_INLINE_ID) CM_INLINE_COUNT };
#undef CM_INLINE_ID

CM_SHARED bool cm_is_called(int op) { return op >= CM_INLINE_COUNT && op != CM_OP_LOOKUP; }

// X(identifier, function). On the GPU these serve in single precision, as CUDA documents them to be
// within 2 units in the last place. Any other operator gives its formula's result, rounded.
#define CM_SINGLE_FUNCTIONS(X)                                                                     \
  X(EXP, expf)                                                                                     \
  X(EXPM1, expm1f)                                                                                 \
  X(LOG, logf)                                                                                     \
  X(LOG1P, log1pf)                                                                                 \
  X(LOG2, log2f)                                                                                   \
  X(COS, cosf)                                                                                     \
  X(SIN, sinf)                                                                                     \
  X(ACOS, acosf)                                                                                   \
  X(ASIN, asinf)                                                                                   \
  X(ATAN, atanf)                                                                                   \
  X(COSH, coshf)                                                                                   \
  X(TANH, tanhf)

#endif
