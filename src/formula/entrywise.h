/* The functions that act on each entry. A row gives all that is known of one:
 *
 *     its constant, its name in a formula, and its value on lanes x and y;
 *     its derivatives by x and by y, as formulas in x, y and the value f (NULL: there is no y);
 *     and its value at z = x + iy, as a formula (NULL: it takes real numbers only).
 *
 * Second derivatives and complex ones follow from those formulas. The names that begin with an
 * underscore serve them: _root and _pinv make the derivative 0 at a kink such as that of |x|. */
#ifndef RO_FORMULA_ENTRYWISE_H
#define RO_FORMULA_ENTRYWISE_H

// clang-format off
#define RO_ENTRYWISE(ROW)                                                                          \
    ROW(PLUS, "_plus", x + y, "1", "1", NULL)                                                      \
    ROW(POWER, "_power", lane_pow(x, y), "y * x ** (y - 1)", "f * log(x)", NULL)                   \
    ROW(RECIPROCAL, "_reciprocal", 1 / x, "-f * f", NULL, "conj(z) / (x * x + y * y)")             \
    ROW(PINV, "_pinv", choose(x == 0, x, 1 / x), "-f * f", NULL, NULL)                             \
    ROW(ROOT, "_root", lane_sqrt(lane_max(splat(0), x)), "0.5 * _pinv(f)", NULL, NULL)             \
    ROW(SQRT, "sqrt", lane_sqrt(x), "0.5 / f", NULL, "sqrt(abs(z)) * exp(0.5j * arctan2(y, x))")   \
    ROW(ABS, "abs", lane_abs(x), "sign(x)", NULL, "_root(x * x + y * y)")                          \
    ROW(SIGN, "sign", choose(x > 0, splat(1), choose(x < 0, splat(-1), x)), "0", NULL,             \
        "z * _pinv(abs(z))")                                                                       \
    ROW(MAXIMUM, "maximum", choose(x > y, x, choose(x <= y, y, x + y)),                            \
        "(1 + sign(x - y)) / 2", "(1 - sign(x - y)) / 2", NULL)                                    \
    ROW(EXP, "exp", lane_exp(x), "f", NULL, "exp(x) * (cos(y) + 1j * sin(y))")                     \
    ROW(LOG, "log", lane_log(x), "1 / x", NULL, "log(abs(z)) + 1j * arctan2(y, x)")                \
    ROW(LOG1P, "log1p", lane_log1p(x), "1 / (1 + x)", NULL, "log(1 + z)")                          \
    ROW(SIN, "sin", lane_sin(x), "cos(x)", NULL, "sin(x) * cosh(y) + 1j * cos(x) * sinh(y)")       \
    ROW(COS, "cos", lane_cos(x), "-sin(x)", NULL, "cos(x) * cosh(y) - 1j * sin(x) * sinh(y)")      \
    ROW(SINH, "sinh", lane_sinh(x), "cosh(x)", NULL, "-1j * sin(1j * z)")                          \
    ROW(COSH, "cosh", lane_cosh(x), "sinh(x)", NULL, "cos(1j * z)")                                \
    ROW(TANH, "tanh", lane_tanh(x), "1 - f * f", NULL,                                             \
        "(tanh(x) * cos(y) + 1j * sin(y)) / (cos(y) + 1j * tanh(x) * sin(y))")                     \
    ROW(ARCCOS, "arccos", lane_acos(snap_to_one(x)), "-_pinv(_root((1 - x) * (1 + x)))", NULL,     \
        "-1j * log(z + 1j * sqrt(1 - z * z))")                                                     \
    ROW(ARCCOSH, "arccosh", lane_acosh(lift_to_one(x)), "_pinv(_root((x - 1) * (x + 1)))", NULL,   \
        "log(z + sqrt(z + 1) * sqrt(z - 1))")                                                      \
    ROW(ARCTAN, "arctan", lane_atan(x), "1 / (1 + x * x)", NULL, NULL)                             \
    ROW(ARCTAN2, "arctan2", lane_atan2(x, y),                                                      \
        "y * _pinv(x * x + y * y)", "-x * _pinv(x * x + y * y)", NULL)
// clang-format on

#define RO_ENTRY_CONSTANT(constant, name, value, by_x, by_y, on_complex) RO_ENTRY_##constant,
typedef enum { RO_ENTRYWISE(RO_ENTRY_CONSTANT) RO_ENTRY_COUNT } ro_entrywise;

typedef struct {
    const char *name, *derivatives[2], *on_complex;
} ro_entrywise_rules;

extern const ro_entrywise_rules ro_entrywise_table[RO_ENTRY_COUNT];

#endif
