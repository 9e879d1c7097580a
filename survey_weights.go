// What each kind of evidence is worth. Evidence lies between 0 and 1 before it is weighted, and a
// good match scores about 1. A weight of 0 switches its feature off, which is how the tests show
// that each one decides some question.

package main

var surveyWeights = struct {
	// A word of the code, beside the question's own word.
	Inflected   float64 // expires, for "expired"
	Abbreviated float64 // config, for "configuration"
	Compound    float64 // cookiejar, for "cookie"
	InName      float64 // threadpool.c, for "pool"

	// A word of the question.
	Rarity         float64 // times its inverse document frequency
	Pair           float64 // two words that stand together in the code too
	Quoted         float64 // more, for one in a quoted message
	PartDiscount   float64 // off one that only stands inside an identifier
	FillerDiscount float64 // off small talk, and the project's own name
	PathDiscount   float64 // off one that the file's path holds, when choosing within that file

	// A file, beside the BM25 of its text.
	FileName            float64 // the question's words are in its name
	WholeFileName       float64 // its name has no other words
	Folder              float64 // the question's words are in its folder's path
	Defines             float64 // it defines an identifier of the question
	BestDefinition      float64 // times the match of its best definition
	KindDiscount        float64 // off tests, docs and the like, for each kind
	BoilerplateDiscount float64 // off translations, licences and generated code
	AskedRefund         float64 // of those discounts, when the question asks about the kind

	// A definition, beside the BM25 of its text.
	DefinitionName  float64 // the question's words are in its name
	UnnamedDiscount float64 // off imports and loose statements
	OwnMatch        float64 // the power of its match, beside its file's best, that scales the file's score
	Brevity         float64 // the power of its length that its worth is divided by, when the budget is spent

	// A definition that another leads to, as a share of the way from its own worth to the best match's.
	Use                float64 // it uses a name in the question
	Caller             float64 // it is one of the few that use a good lead
	Dependency         float64 // a good lead uses it
	RelevantDependency float64 // on a line that has the question's words
	Part               float64 // it is another part, or a member, of a good lead
}{
	Inflected:   0.8,
	Abbreviated: 0.5,
	Compound:    0.3,
	InName:      0.7,

	Rarity:         0.5,
	Pair:           0.4,
	Quoted:         1.5,
	PartDiscount:   0.4,
	FillerDiscount: 0.5,
	PathDiscount:   0.5,

	FileName:            0.25,
	WholeFileName:       0.2,
	Folder:              0.3,
	Defines:             1,
	BestDefinition:      1.2,
	KindDiscount:        0.65,
	BoilerplateDiscount: 0.85,
	AskedRefund:         0.85,

	DefinitionName:  0.25,
	UnnamedDiscount: 0.4,
	OwnMatch:        0.8,
	Brevity:         0.18,

	Use:                0.6,
	Caller:             0.3,
	Dependency:         0.22,
	RelevantDependency: 0.28,
	Part:               0.35,
}

// How sure the leads are, which is the share of the budget that their code may take.
const (
	weakMatch      = 0.1  // a best definition that matches no better gives no confidence
	strongMatch    = 0.42 // and one that matches so well gives all, as any clue does
	weakConfidence = 0.3  // the least; the leads are then called weak
	minShownWorth  = 0.33 // for its length; below it, a lead is a pointer at most

	minShownWorthIfTight = 0.9 // the same, if the leads are weak or the budget is small
)

// What a commit is worth beside the best match of words in a message, which is 1.
const (
	changeWorth    = 0.4 // times its own match, if it is the latest change to a best lead's lines, or to its file
	unwordedChange = 0.3 // the match that such a change has with none of the words
)

// Shares of the budget.
const (
	overviewShare     = 0.08
	weakOverviewShare = 0.17
	tourOverviewShare = 0.35

	commitsShare   = 0.3
	askedUsesShare = 0.7
	usesShare      = 0.2
	cluesShare     = 0.45
	pointersShare  = 0.12
)
