;;;; ECL's threads, bindings, weak tables and finalizers. A conservative collector may keep any one
;;;; dead object, so this prints only that live ones stay and that most dead ones go.

(defparameter *scale* (parse-integer (ext:getenv "WORKLOAD_SCALE")))
(defvar *held* nil)

(defstruct branch left right)
;; Not a cons: ECL gives the collector tagged pointers to those, which breaks weak references.
(defstruct resource number parts)
(defclass leaf () ((parts :initarg :parts :reader parts)))

(defun report (name &rest values)
  (format t "~a:~{ ~s~}~%" name values))

(defun payload (n)
  (list (write-to-string n)
        (expt 7 (+ 30 (mod n 9)))
        (/ n 3)
        (make-array 5 :element-type 'double-float :initial-element (float n 1d0))))

(defun tree (depth n)
  (if (zerop depth)
      (make-instance 'leaf :parts (payload n))
      (make-branch :left (tree (1- depth) (+ n 1)) :right (tree (1- depth) (+ n 2)))))

(defun weigh (node)
  (if (branch-p node)
      (+ (weigh (branch-left node)) (weigh (branch-right node)))
      (destructuring-bind (text big ratio floats) (parts node)
        (+ (parse-integer text) (mod big 1009) (* 3 ratio) (round (aref floats 4))))))

;; Swapping branches hides an old object behind one that may have been marked already.
(defun churn (seed)
  (let ((forest (make-hash-table :test #'equal)))
    (flet ((name (n) (write-to-string (mod n 31))))
      (dotimes (n 31)
        (setf (gethash (name n) forest) (tree 2 (+ seed n))))
      (dotimes (i (* 40 *scale*))
        (shiftf (branch-left (gethash (name i) forest))
                (branch-right (gethash (name (* i 7)) forest))
                (tree 1 (mod (+ i (weigh (gethash (name i) forest))) 1000)))))
    (loop for node being the hash-values of forest sum (weigh node))))

(defun in-threads (count function)
  (mapcar #'mp:process-join
          (loop for n below count collect (mp:process-run-function 'worker function n))))

(defun pipeline (count)
  (let* ((mailbox (mp:make-mailbox :count 4))
         (producer (mp:process-run-function
                    'producer
                    (lambda () (dotimes (n count) (mp:mailbox-send mailbox (tree 1 n)))))))
    (prog1 (loop repeat count sum (weigh (mp:mailbox-read mailbox)))
      (mp:process-join producer))))

;; The stacks of bindings and of the interpreter, which ECL's root hook pushes, hold these trees.
(defun rebind (depth)
  (let ((*held* (tree 0 depth)))
    (+ (weigh (catch 'out
                (unwind-protect (throw 'out (tree 0 1))
                  (tree 1 depth))))
       (if (zerop depth) 0 (rebind (1- depth)))
       (weigh *held*))))

(defun check-weakness (count)
  (let* ((by-key (make-hash-table :test #'eq :weakness :key))
         (by-value (make-hash-table :weakness :value))
         (pointers (make-array count))
         ;; Finalizers may run in any thread, so each writes to a slot of its own.
         (finalized (make-array count :initial-element nil))
         (finalizer (lambda (object)
                      (let ((n (resource-number object)))
                        (setf (aref finalized n)
                              (if (equalp (resource-parts object) (payload n)) :whole :damaged)))))
         (kept (loop for n below count
                     for object = (make-resource :number n :parts (payload n))
                     do (setf (gethash object by-key) (payload n)
                              (gethash n by-value) object
                              (aref pointers n) (ext:make-weak-pointer object))
                        (ext:set-finalizer object finalizer)
                     when (zerop (mod n 10)) collect object)))
    (flet ((most-are-gone ()
             (and (< (* 2 (count nil finalized)) count)
                  (< (* 2 (count-if #'ext:weak-pointer-value pointers)) count)
                  (< (* 2 (loop for n below count count (gethash n by-value))) count))))
      (loop repeat 200 until (most-are-gone) do (ext:gc t) (sleep 0.01))
      (report "most dead objects are gone" (most-are-gone)))
    (report "damaged before their finalizer" (count :damaged finalized))
    (report "live objects that were finalized"
            (count-if (lambda (object) (aref finalized (resource-number object))) kept))
    (report "live entries stay"
            (every (lambda (object)
                     (let ((n (resource-number object)))
                       (and (equalp (gethash object by-key) (resource-parts object))
                            (eq (gethash n by-value) object)
                            (eq (ext:weak-pointer-value (aref pointers n)) object))))
                   kept))))

(report "one thread" (churn 9))
(report "threads" (in-threads 3 #'churn))
(report "pipeline" (pipeline (* 10 *scale*)))
(report "bindings" (in-threads 2 (lambda (n) (loop repeat *scale* sum (rebind (+ 20 n))))))
(multiple-value-bind (stream status process) (ext:run-program "echo" '("forked") :wait nil)
  (declare (ignore status))
  (report "child" (churn 4) (read-line stream) (nth-value 1 (ext:external-process-wait process t))))
(check-weakness (+ 200 (* 50 *scale*)))
