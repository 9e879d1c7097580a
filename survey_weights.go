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
	Rarity       float64 // times its inverse document frequency
	PartDiscount float64 // off one that only stands inside an identifier
	PathDiscount float64 // off one that the file's path holds, when choosing within that file

	// A file, beside the BM25 of its text.
	FileName       float64 // the question's words are in its name
	WholeFileName  float64 // its name has no other words
	Folder         float64 // the question's words are in its folder's path
	Defines        float64 // it defines an identifier of the question
	BestDefinition float64 // times the score of its best definition
	KindDiscount   float64 // off tests, docs and the like, for each kind
	AskedRefund    float64 // of that discount, when the question asks about the kind

	// A definition, beside the BM25 of its text.
	DefinitionName  float64 // the question's words are in its name
	UnnamedDiscount float64 // off imports and loose statements
}{
	Inflected:   0.8,
	Abbreviated: 0.5,
	Compound:    0.3,
	InName:      0.7,

	Rarity:       0.5,
	PartDiscount: 0.4,
	PathDiscount: 0.7,

	FileName:       0.25,
	WholeFileName:  0.2,
	Folder:         0.3,
	Defines:        1,
	BestDefinition: 0.6,
	KindDiscount:   0.5,
	AskedRefund:    0.8,

	DefinitionName:  0.25,
	UnnamedDiscount: 0.4,
}
