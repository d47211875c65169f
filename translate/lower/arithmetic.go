package lower

import (
	"math/big"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Hive fits the result of decimal arithmetic into 38 digits by giving up decimals, down to six. To keep more, the
// operands are cast to fewer whole digits, and a value that then does not fit stops the load.
const (
	hiveLeastScale = 6
	// keptScale is the least number of decimals kept in a sum or product, and keptQuotientScale in a quotient.
	keptScale         = defaultScale
	keptQuotientScale = 14
)

const overflow = "a calculated number is too large for a Hive decimal"

func (l *lowerer) additive(o *program.Operation, hint program.TypeKind) value {
	a := l.expr(o.Args[0], operandHint(o, hint))
	rightHint := program.NumberType
	if o.Op == program.Subtract && a.legacy().IsTemporal() && hint == program.NumberType {
		rightHint = program.DateType
	}
	b := l.expr(o.Args[1], rightHint)
	if isTime := func(v value) bool { return v.legacy().IsTemporal() }; o.Op == program.Add && !isTime(a) && (isTime(b) || a.isInterval()) {
		a, b = b, a
	}
	wantsTime := program.Type{Kind: hint}.IsTemporal()
	switch {
	case a.isInterval() && b.kind == a.kind:
		return l.add(o.Op, a.as(program.NumberType), b.as(program.NumberType)).as(a.kind)
	case a.legacy().IsTemporal(), b.legacy().IsTemporal(), b.isInterval(), wantsTime && !a.legacy().IsNumeric():
		return l.dateArithmetic(o.Op, l.asTime(a), b, hint)
	case a.isUnknown() && !a.null && a.readsRow && !a.isUntranslated() && hint != program.NumberType:
		l.report(finding.GuessedType, "the type of %s is not known; in %s it is taken to be a number, not a date", a.describe(), program.Format(o))
	}
	return l.add(o.Op, l.asNumber(a), l.asNumber(b))
}

// operandHint is what the result of a sum or difference tells about its left operand.
func operandHint(o *program.Operation, hint program.TypeKind) program.TypeKind {
	if o.Op == program.Subtract {
		if right := commonHint(o.Args[1:], program.UnknownType); right != program.NumberType && right != program.UnknownType {
			return right
		}
	}
	return hint
}

func (l *lowerer) add(op program.Op, a, b value) value {
	operator := "+"
	if op == program.Subtract {
		operator = "-"
	}
	switch {
	case a.number != nil && b.number != nil && op == program.Add:
		return l.folded(new(big.Rat).Add(a.number, b.number))
	case a.number != nil && b.number != nil:
		return l.folded(new(big.Rat).Sub(a.number, b.number))
	case b.is(0):
		return a
	case a.hive.isFloat() || b.hive.isFloat():
		return l.infix(floating, a, operator, b)
	}
	widest := max(a.whole, b.whole)
	result := shape{kind: program.NumberType, whole: widest + 1, scale: max(a.scale, b.scale), rounded: a.rounded || b.rounded}
	if a.hive.isInteger() && b.hive.isInteger() {
		a, b, result.hive = l.widen(a, b, widest)
		if result.hive.isInteger() {
			return l.infix(result, a, operator, b)
		}
	}
	kept := min(result.scale, keptScale)
	if sumType(a.hive, b.hive).scale < kept {
		a, b = l.limit(a, maxDigits-1-kept), l.limit(b, maxDigits-1-kept)
	}
	return l.decimalResult(result, sumType(a.hive, b.hive), a, operator, b)
}

func (l *lowerer) folded(number *big.Rat) value {
	if !holds(decimal(maxDigits, 0), number) || number.Denom().BitLen() > maxDenominatorBits {
		return l.refuse(overflow)
	}
	return numberConstant(number)
}

// maxDenominatorBits keeps the folding of constants quick. Oracle's own numbers end near 1e-130.
const maxDenominatorBits = 512

// widen casts one of two integers if their result may have so many digits that it would wrap round.
func (l *lowerer) widen(a, b value, digits int) (value, value, hiveType) {
	needed := exactType(digits, 0)
	switch {
	case needed.name == decimalName:
		return l.narrow(a, decimal(a.whole, 0)), b, needed
	case a.hive == hiveBigint || b.hive == hiveBigint:
		return a, b, hiveBigint
	case needed == hiveInt && (a.hive == hiveInt || b.hive == hiveInt):
		return a, b, hiveInt
	}
	result := a.shape
	result.hive = needed
	return l.convert(a, result), b, needed
}

// limit casts a number to a type with at most so many whole digits.
func (l *lowerer) limit(v value, whole int) value {
	if v.hive.wholeDigits() <= whole {
		return v
	}
	whole = min(whole, v.whole)
	scale := min(v.scale, maxDigits-whole)
	return l.narrow(v, decimal(whole+scale, scale))
}

func (l *lowerer) decimalResult(result shape, hive hiveType, a value, operator string, b value) value {
	result.hive, result.rounded = hive, result.rounded || result.scale > hive.scale
	overflows := result.whole > hive.wholeDigits()
	result.whole, result.scale = min(result.whole, hive.wholeDigits()), min(result.scale, hive.scale)
	v := l.infix(result, a, operator, b)
	if overflows {
		return mayFail(v, overflow)
	}
	return v
}

// fitted is Hive's rule for a result that needs more than 38 digits (GenericUDFBaseNumeric.adjustPrecScale).
func fitted(whole, scale int) hiveType {
	if whole+scale <= maxDigits {
		return decimal(whole+scale, scale)
	}
	return decimal(maxDigits, max(maxDigits-whole, min(scale, hiveLeastScale)))
}

func sumType(a, b hiveType) hiveType {
	return fitted(max(a.wholeDigits(), b.wholeDigits())+1, max(a.scale, b.scale))
}

func productType(a, b hiveType) hiveType {
	return fitted(a.wholeDigits()+b.wholeDigits()+1, a.scale+b.scale)
}

func quotientType(a, b hiveType) hiveType {
	return fitted(a.wholeDigits()+b.scale, max(hiveLeastScale, a.scale+b.wholeDigits()+b.scale+1))
}

func (l *lowerer) multiplicative(op program.Op, a, b value) value {
	if op == program.Multiply && b.isInterval() {
		a, b = b, a
	}
	if a.isInterval() {
		return l.multiplicative(op, a.as(program.NumberType), b).as(a.kind)
	}
	if op == program.Divide {
		return l.divide(l.asNumber(a), l.asNumber(b))
	}
	return l.multiply(l.asNumber(a), l.asNumber(b))
}

func (l *lowerer) multiply(a, b value) value {
	switch {
	case a.number != nil && b.number != nil:
		return l.folded(new(big.Rat).Mul(a.number, b.number))
	case b.is(1):
		return a
	case a.is(1):
		return b
	case a.hive.isFloat() || b.hive.isFloat():
		return l.infix(floating, a, "*", b)
	}
	if a.whole < b.whole {
		a, b = b, a
	}
	if min(a.scale, b.scale) > keptScale {
		a, b = l.shorten(a, keptQuotientScale), l.shorten(b, keptQuotientScale)
	} else {
		a, b = l.shorten(a, quotientScale), l.shorten(b, quotientScale)
	}
	result := shape{kind: program.NumberType, whole: a.whole + b.whole, scale: a.scale + b.scale, rounded: a.rounded || b.rounded}
	if a.hive.isInteger() && b.hive.isInteger() {
		a, b, result.hive = l.widen(a, b, result.whole)
		if result.hive.isInteger() {
			return l.infix(result, a, "*", b)
		}
	}
	kept := min(result.scale, keptScale)
	if result.rounded {
		kept = min(result.scale, keptQuotientScale)
	}
	if productType(a.hive, b.hive).scale < kept {
		room := maxDigits - 1 - kept
		b = l.limit(b, room/2)
		a = l.limit(a, room-b.hive.wholeDigits())
	}
	v := l.decimalResult(result, productType(a.hive, b.hive), a, "*", b)
	if a.whole+a.scale+b.whole+b.scale > maxDigits {
		return mayFail(v, overflow) // Hive gives NULL for a product of more digits, even if the last are decimals
	}
	return v
}

// shorten rounds a number that has more decimals.
func (l *lowerer) shorten(v value, scale int) value {
	if v.scale <= scale {
		return v
	}
	return l.narrow(v, decimal(min(v.whole+1+scale, maxDigits), scale))
}

// divide never lets Hive divide two integers, which gives a double.
func (l *lowerer) divide(a, b value) value {
	var quotient value
	switch {
	case b.is(0) && !a.null:
		return l.fails(anyNumber, "a number is divided by zero")
	case a.number != nil && b.number != nil:
		return l.folded(new(big.Rat).Quo(a.number, b.number))
	case a.hive.isFloat() || b.hive.isFloat():
		quotient = l.infix(floating, a, "/", b)
	default:
		quotient = l.divideExactly(a, b)
	}
	if b.number != nil {
		return quotient
	}
	return mayFail(quotient, "a number is divided by zero")
}

func (l *lowerer) divideExactly(a, b value) value {
	if b.hive.scale > keptQuotientScale {
		b = l.narrow(b, decimal(min(b.whole+1+keptQuotientScale, maxDigits), keptQuotientScale))
	}
	result := shape{kind: program.NumberType, whole: a.whole + b.scale, scale: maxDigits, rounded: a.rounded || b.rounded}
	if b.number != nil {
		if scale, ends := new(big.Rat).Inv(b.number).FloatPrec(); ends {
			result.scale = a.scale + scale
		}
	}
	if !a.readsRow {
		a = l.unfoldable(l.settle(a))
	}
	if a.hive.isInteger() || quotientType(a.hive, b.hive).scale < min(result.scale, quotientScale) {
		whole := min(a.whole, maxDigits-keptQuotientScale-b.hive.scale)
		scale := min(max(a.scale, min(result.scale, quotientScale)), maxDigits-whole)
		a = l.narrow(a, decimal(whole+scale, scale))
	}
	result.whole = min(result.whole, a.whole+b.scale)
	return l.decimalResult(result, quotientType(a.hive, b.hive), a, "/", b)
}

func (l *lowerer) negate(v value) value {
	if v.isInterval() {
		return l.negate(v.as(program.NumberType)).as(v.kind)
	}
	if v = l.asNumber(v); v.number != nil {
		return numberConstant(new(big.Rat).Neg(v.number))
	}
	return l.strict(v.shape, "-{1}", v)
}

func powerOfTen(exponent int) *big.Rat {
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exponent, -exponent))), nil))
	if exponent < 0 {
		return power.Inv(power)
	}
	return power
}

// round rounds half away from zero, as both Oracle and Hive do.
func (l *lowerer) round(v value, digits int) value {
	switch {
	case v.number != nil:
		unit := powerOfTen(-digits)
		units, _ := new(big.Rat).SetString(new(big.Rat).Quo(v.number, unit).FloatString(0))
		return l.folded(units.Mul(units, unit))
	case v.hive.isFloat():
		return l.strict(floating, "round({1}, {2})", v, intConstant(digits))
	case v.scale <= digits:
		return v
	case v.hive.isInteger():
		v = l.narrow(v, decimal(v.whole, 0))
	}
	scale := max(digits, 0)
	result := exactNumber(decimal(min(v.hive.wholeDigits()+1+scale, maxDigits), scale))
	result.whole = min(v.whole+1, result.whole)
	if digits == 0 {
		return l.strict(result, "round({1})", v)
	}
	return l.strict(result, "round({1}, {2})", v, intConstant(digits))
}

// truncate drops digits. Hive's TRUNC keeps the type, so a cast follows to drop the zeros.
func (l *lowerer) truncate(v value, digits int) value {
	switch {
	case v.number != nil:
		unit := powerOfTen(-digits)
		units := new(big.Rat).Quo(v.number, unit)
		units.SetInt(new(big.Int).Quo(units.Num(), units.Denom()))
		return l.folded(units.Mul(units, unit))
	case v.hive.isFloat():
		v = l.narrow(v, hiveNumber)
	case v.scale <= digits:
		return v
	}
	scale := max(digits, 0)
	result := exactNumber(decimal(v.whole+scale, scale))
	return l.strict(result, "cast(trunc({1}, {2}) as "+result.hive.String()+")", v, intConstant(digits))
}

// asInt gives the Hive int that positions, lengths and counts need. Oracle truncates them.
func (l *lowerer) asInt(v value) value {
	if v = l.asNumber(v); v.hive == hiveInt {
		return v
	}
	if v.number != nil {
		if v = l.truncate(v, 0); v.hive == hiveInt {
			return v
		}
	}
	result := smallInt(intDigits)
	if !v.hive.isFloat() {
		result.whole = min(v.whole, intDigits)
	}
	return l.convert(v, result)
}
