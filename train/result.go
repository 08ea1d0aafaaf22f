package train

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
	"github.com/pointmsd/pointmsd/train/metrics"
)

// Result holds one task's figures on one split, each from 0 to 1. Those that do not apply are nil.
type Result struct {
	Task    Task          `json:"task"`
	Split   dataset.Split `json:"split"`
	Up      preprocess.Up `json:"up,omitzero"`
	Samples int           `json:"samples"`

	// Accuracy counts objects for classes, and points for parts and scenes.
	Accuracy          *float64 `json:"accuracy,omitempty"`
	MeanClassAccuracy *float64 `json:"mean_class_accuracy,omitempty"`
	CalibrationError  *float64 `json:"calibration_error,omitempty"`
	// InstanceMIoU is a mean over objects. ClassMIoU is one over categories for parts, and over classes for scenes.
	InstanceMIoU *float64 `json:"instance_miou,omitempty"`
	ClassMIoU    *float64 `json:"class_miou,omitempty"`
	// NeighborAccuracy is how often an embedding's nearest among Neighbors, a split, has its class.
	NeighborAccuracy   *float64      `json:"nearest_neighbor_accuracy,omitempty"`
	Neighbors          dataset.Split `json:"neighbors,omitempty"`
	IntraClassVariance *float64      `json:"intra_class_variance,omitempty"`
	// In a precision below float32: the share of labels that equal float32's, and the embedding that is least like its own.
	LabelAgreement *float64 `json:"label_agreement,omitempty"`
	LeastCosine    *float64 `json:"least_cosine,omitempty"`

	Classes []string `json:"classes,omitempty"`
	// Confusion has a row for each true class and a column for each predicted one. Folds can be summed.
	Confusion metrics.Confusion `json:"confusion,omitempty"`

	dataClasses []string
	accepted    [][]int // for each of dataClasses, the right ones of Classes
	objects     []outcome
	labels      []uint16 // all that were predicted
	calibration metrics.Calibration
	overlaps    [][]float64 // each object's mIoU, by category
}

func newResult(s source, split dataset.Split, spec model.Spec) *Result {
	r := &Result{Task: s.task, Split: split, Up: s.up, Samples: len(s.set.Samples[split]), Classes: labelsOf(s.task, spec), dataClasses: s.set.Classes}
	for _, class := range s.set.Classes {
		r.accepted = append(r.accepted, accepted(class, r.Classes))
	}
	if s.task == Parts {
		r.Classes, r.overlaps = nil, make([][]float64, len(spec.Parts.Categories))
		for _, category := range spec.Parts.Categories {
			for _, part := range category.Parts {
				r.Classes = append(r.Classes, category.Name+" "+part)
			}
		}
	}
	r.Confusion = metrics.NewConfusion(len(r.Classes))
	return r
}

func (r *Result) count(truth, predicted int) {
	r.Confusion[truth][predicted]++
	r.labels = append(r.labels, uint16(predicted))
}

func (r *Result) addObject(o outcome) {
	r.objects = append(r.objects, o)
	if r.Task == Classify {
		predicted, truth := model.Best(o.Classes), r.accepted[o.class][0]
		if slices.Contains(r.accepted[o.class], predicted) {
			truth = predicted
		}
		r.count(truth, predicted)
		r.calibration.Add(float64(model.Softmax(o.Classes)[predicted]), truth == predicted)
	}
}

func (r *Result) addParts(spec *model.PartsSpec, category int, truths, labels []int32) {
	from, to := spec.Range(category)
	own := metrics.NewConfusion(to - from)
	for i, truth := range truths {
		if truth >= 0 && labels[i] >= 0 {
			own[truth][labels[i]]++
			r.count(from+int(truth), from+int(labels[i]))
		}
	}
	r.overlaps[category] = append(r.overlaps[category], own.PartIoU())
}

func (r *Result) addScene(truths, labels []int32) {
	for i, truth := range truths {
		if truth >= 0 && labels[i] >= 0 {
			r.count(r.accepted[truth][0], int(labels[i]))
		}
	}
}

func embeddingsOf(objects []outcome) (embeddings []metrics.Embedding) {
	for _, o := range objects {
		embeddings = append(embeddings, metrics.Embedding{Vector: o.Embedding, Class: o.class})
	}
	return embeddings
}

func (r *Result) measureNeighbors(known []outcome, split dataset.Split) {
	r.NeighborAccuracy, r.Neighbors = new(metrics.NeighborAccuracy(embeddingsOf(r.objects), embeddingsOf(known))), split
}

func (r *Result) conclude() {
	if r.Task != Embed && r.Confusion.Total() > 0 {
		r.Accuracy, r.MeanClassAccuracy = new(r.Confusion.Accuracy()), new(r.Confusion.MeanClassAccuracy())
		switch r.Task {
		case Classify:
			r.CalibrationError = new(r.calibration.Expected())
		case Parts:
			instance, class := metrics.Means(r.overlaps)
			r.InstanceMIoU, r.ClassMIoU = &instance, &class
		default:
			r.ClassMIoU = new(r.Confusion.MeanIoU())
		}
	}
	if len(r.objects) > 1 && len(r.dataClasses) > 1 && !slices.ContainsFunc(r.objects, func(o outcome) bool { return o.class < 0 }) {
		r.IntraClassVariance = new(metrics.IntraClassVariance(embeddingsOf(r.objects)))
		r.measureNeighbors(r.objects, r.Split)
	}
}

// Title says what was measured.
func (r *Result) Title() string {
	return fmt.Sprintf("%s, %d samples of %s, up %s", r.Task, r.Samples, r.Split, cmp.Or(r.Up.String(), "unknown"))
}

// Figures lists the measurements that apply, the task's main one first.
func (r *Result) Figures() (figures []metrics.Figure) {
	add := func(name string, value *float64) {
		if value != nil {
			figures = append(figures, metrics.Figure{Name: name, Value: *value})
		}
	}
	add("instance_miou", r.InstanceMIoU)
	add("class_miou", r.ClassMIoU)
	add("accuracy", r.Accuracy)
	add("mean_class_accuracy", r.MeanClassAccuracy)
	add("calibration_error", r.CalibrationError)
	add("nearest_neighbor_accuracy", r.NeighborAccuracy)
	add("intra_class_variance", r.IntraClassVariance)
	add("label_agreement", r.LabelAgreement)
	add("least_cosine", r.LeastCosine)
	return figures
}
