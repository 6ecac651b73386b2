;;;; A computer algebra session: a workspace of formulas that are differentiated, simplified,
;;;; evaluated exactly and redefined.

(defparameter *formula-count* 30000)
(defparameter *command-count* 16000)
(defvar *seed* 1)
(defvar *workspace* (make-hash-table :test #'equal))

(defstruct formula expression derivative)

(defun random-below (limit)
  (setf *seed* (mod (* *seed* 48271) 2147483647))
  (mod *seed* limit))

(defun random-expression (depth)
  (cond ((plusp depth)
         (list (nth (random-below 3) '(+ * -))
               (random-expression (1- depth))
               (random-expression (max 0 (- depth 1 (random-below 2))))))
        ((zerop (random-below 3)) (1+ (random-below 9)))
        (t (nth (random-below 2) '(x y)))))

(defun differentiate (expression variable)
  (if (atom expression)
      (if (eq expression variable) 1 0)
      (destructuring-bind (operator left right) expression
        (let ((new-left (differentiate left variable))
              (new-right (differentiate right variable)))
          (if (eq operator '*)
              `(+ (* ,new-left ,right) (* ,left ,new-right))
              (list operator new-left new-right))))))

(defun simplify (expression)
  (if (atom expression)
      expression
      (destructuring-bind (left right) (mapcar #'simplify (rest expression))
        (let ((operator (first expression)))
          (cond ((and (numberp left) (numberp right)) (funcall operator left right))
                ((eq operator '*)
                 (cond ((or (eql left 0) (eql right 0)) 0)
                       ((eql left 1) right)
                       ((eql right 1) left)
                       (t (list '* left right))))
                ((eql right 0) left)
                ((and (eq operator '+) (eql left 0)) right)
                (t (list operator left right)))))))

(defun evaluate (expression x y)
  (simplify (sublis `((x . ,x) (y . ,y)) expression)))

(defun formula-name (number)
  (concatenate 'string "f" (write-to-string number)))

(defun define-formula (number)
  (let ((expression (random-expression 6)))
    (setf (gethash (formula-name number) *workspace*)
          (make-formula :expression expression
                        :derivative (simplify (differentiate expression 'x))))))

(defun run-command ()
  "Evaluates a mixed second derivative at a point. One command in four also redefines a formula."
  (when (zerop (random-below 4))
    (define-formula (random-below *formula-count*)))
  (let ((formula (gethash (formula-name (random-below *formula-count*)) *workspace*)))
    (evaluate (simplify (differentiate (formula-derivative formula) 'y))
              (random-below 100)
              (random-below 100))))

(dotimes (number *formula-count*)
  (define-formula number))

(let ((checksum 0))
  (loop repeat *command-count*
        do (setf checksum (mod (+ (* checksum 31) (run-command)) 1000000007)))
  (format t "formulas ~d~%values ~d~%" (hash-table-count *workspace*) checksum))
