package mathml

import "plaza/internal/core/fault"

// Limits of one formula. A step is reading one character or command, or copying it for a macro.
const (
	MaxSource  = 20_000 // bytes
	MaxDepth   = 60     // groups, arguments and environments inside each other
	MaxSteps   = 60_000
	MaxOutput  = 256 << 10 // bytes
	MaxColumns = 100
)

// Limits of all the formulas that one Converter reads, whether or not they convert.
const (
	MaxDocumentSteps  = 1_000_000
	MaxDocumentOutput = 4 << 20 // bytes
)

// Lengths are clamped to these, in em, so that no command draws over the page.
const (
	maxWidth  = 20
	maxHeight = 4
)

// The reasons why a formula is not converted.
var (
	ErrUnknownCommand = fault.New(fault.Invalid, "formula_unknown_command",
		"The formula uses {command}, which is not known here. Check its spelling, or define it with \\newcommand.")
	ErrUnbalanced = fault.New(fault.Invalid, "formula_unbalanced",
		"The formula has a {mark} without its partner. Add the missing one, or remove this one.")
	ErrArgument = fault.New(fault.Invalid, "formula_bad_argument",
		"In the formula, what should follow {command} is missing or cannot be read.")
	ErrDoubleScript = fault.New(fault.Invalid, "formula_ambiguous",
		"The formula has {mark} twice in one place. Use braces to show which comes first.")
	ErrTooLong = fault.New(fault.Invalid, "formula_too_long",
		"The formula is longer than {max} bytes. Split it up.").With("max", MaxSource)
	ErrTooDeep = fault.New(fault.Invalid, "formula_too_deep",
		"The formula is nested more than {max} levels deep. Split it up.").With("max", MaxDepth)
	ErrTooComplex = fault.New(fault.Invalid, "formula_too_complex",
		"The formula needs more than {max} steps, {columns} columns or {size} KiB of MathML. Split it up, and "+
			"check that no macro uses itself.").
		With("max", MaxSteps).With("columns", MaxColumns).With("size", MaxOutput>>10)
	ErrTooMany = fault.New(fault.Invalid, "formula_budget_spent",
		"Together, the formulas in this text need more than {max} steps or {size} MiB of MathML. Split the text up.").
		With("max", MaxDocumentSteps).With("size", MaxDocumentOutput>>20)
)
