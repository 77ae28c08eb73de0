/* What the operators mean for each kind of value. Numbers and matrices are matrix/arithmetic's. */
#include "lang/interpreter.h"

#include <string.h>

enum { LONGEST_TEXT = 1 << 20 };

static bool is_numeric(const Value *value) {
    return value->kind == VALUE_NUMBER || value->kind == VALUE_MATRIX;
}

static ArithOperand operand_of(const Value *value) {
    if (value->kind == VALUE_MATRIX) return (ArithOperand){.matrix = value->matrix};
    return (ArithOperand){.scalar = value->number};
}

static bool are_same(const Value *a, const Value *b) {
    if (a->kind != b->kind) return false;
    if (a->kind == VALUE_TEXT) return text_equal(a->text, b->text);
    if (a->kind == VALUE_TYPE) return a->type == b->type;
    return memcmp(a->dim3, b->dim3, sizeof a->dim3) == 0;
}

static bool join_text(const Value *a, const Value *b, Value *result, Error *error) {
    Text joined = {0};
    value_format(&joined, a);
    value_format(&joined, b);
    bool fits = joined.length <= LONGEST_TEXT;
    if (fits) *result = value_text(text_string(&joined));
    text_free(&joined);
    return fits || error_set(error, ERROR_LIMIT, "a text holds at most %d bytes", LONGEST_TEXT);
}

static bool refuse_operand(const Value *value, Error *error) {
    value_refuse(value, "an operand", "a number or a matrix", error);
    if (value->kind == VALUE_DIM3) error_hint(error, "its parts are `.x`, `.y` and `.z`");
    return false;
}

static bool give_matrix(Matrix *matrix, Value *result) {
    if (matrix) *result = value_matrix(matrix);
    return matrix;
}

bool operate(ArithBinary op, const Value *a, const Value *b, Value *result, Error *error) {
    if (a->kind == VALUE_NUMBER && b->kind == VALUE_NUMBER) {
        Scalar number;
        if (!arith_scalars(op, a->number, b->number, &number, error)) return false;
        *result = value_number(number);
        return true;
    }
    if (is_numeric(a) && is_numeric(b))
        return give_matrix(arith_matrices(op, operand_of(a), operand_of(b), error), result);
    if (op == ARITH_EQUAL || op == ARITH_NOT_EQUAL) {
        *result = value_integer(are_same(a, b) == (op == ARITH_EQUAL));
        return true;
    }
    if (op == ARITH_ADD && (a->kind == VALUE_TEXT || b->kind == VALUE_TEXT) &&
        a->kind != VALUE_MATRIX && b->kind != VALUE_MATRIX)
        return join_text(a, b, result, error);
    return refuse_operand(is_numeric(a) ? b : a, error);
}

bool operate_unary(ArithUnary op, const Value *a, Value *result, Error *error) {
    if (a->kind == VALUE_MATRIX) return give_matrix(arith_matrix(op, a->matrix, error), result);
    if (a->kind != VALUE_NUMBER) return refuse_operand(a, error);
    Scalar number;
    if (!arith_scalar(op, a->number, &number, error)) return false;
    *result = value_number(number);
    return true;
}

bool truth_of(const Value *value, bool *truth, Error *error) {
    if (value->kind == VALUE_MATRIX) return arith_all(value->matrix, truth, error);
    if (value->kind != VALUE_NUMBER)
        return value_refuse(value, "a condition", "a number or a matrix", error);
    *truth = scalar_is_true(value->number);
    return true;
}
