/* The forms of the product C = A B of square matrices that the pack kernels ask for. */
#ifndef RO_KERNELS_FORM_H
#define RO_KERNELS_FORM_H

enum {
    A_TRANSPOSED = 1 << 0,
    B_TRANSPOSED = 1 << 1,
    A_LOWER = 1 << 2,   /* A is not transposed, and has zeros above its diagonal */
    B_LOWER = 1 << 3,   /* B is transposed, and is stored with zeros above its diagonal */
    C_LOWER = 1 << 4,   /* only C's lower triangle is wanted; the rest is undefined */
    C_ADD = 1 << 5,     /* C += A B */
    A_UPPER = 1 << 6,   /* A is transposed, and is stored with zeros above its diagonal */
    C_SUBTRACT = 1 << 7 /* with C_ADD, C -= A B; in lanes only */
};

#endif
