;;; A search engine: an inverted index over documents that are edited while it answers queries.

(use-modules (srfi srfi-1) (srfi srfi-9))

(define document-count 26000)
(define vocabulary-size 30000)
(define request-count 20000)

(define seed 1)
(define (random-below limit)
  (set! seed (modulo (* seed 48271) 2147483647))
  (modulo seed limit))

;; Some words are far more common than others, as in real text.
(define (random-word)
  (string-append "w" (number->string (random-below (1+ (random-below vocabulary-size))) 36)))

(define (random-text)
  (string-join (list-tabulate (+ 10 (random-below 20)) (lambda (_) (random-word)))))

(define-record-type document
  (make-document id words terms)
  document?
  (id document-id)
  (words document-words)
  (terms document-terms))

(define documents (make-vector document-count #f))
(define postings (make-hash-table))

(define (add-to-tally key amount tally)
  (assq-set! tally key (+ amount (or (assq-ref tally key) 0))))

(define (words->terms words)
  (fold (lambda (word tally) (add-to-tally (string->symbol word) 1 tally))
        '()
        words))

(define (tokenize text)
  (map string-downcase (string-split text #\space)))

(define (index! id text)
  (let* ((words (tokenize text))
         (new (make-document id words (words->terms words))))
    (vector-set! documents id new)
    (for-each (lambda (term)
                (hashq-set! postings (car term)
                            (acons new (cdr term) (hashq-ref postings (car term) '()))))
              (document-terms new))))

(define (unindex! old)
  (for-each (lambda (term)
              (hashq-set! postings (car term) (assq-remove! (hashq-ref postings (car term)) old)))
            (document-terms old)))

(define (search query)
  "The five best matches, as pairs of a document's id and its score."
  (let ((scores (make-hash-table)))
    (for-each (lambda (term)
                (let* ((matches (hashq-ref postings (car term) '()))
                       (rarity (/ 1.0 (1+ (length matches)))))
                  (for-each (lambda (match)
                              (let ((id (document-id (car match))))
                                (hashv-set! scores id
                                            (+ (hashv-ref scores id 0) (* rarity (cdr match))))))
                            matches)))
              (words->terms (tokenize query)))
    (let ((ranked (sort (hash-map->list cons scores)
                        (lambda (a b)
                          (or (> (cdr a) (cdr b))
                              (and (= (cdr a) (cdr b)) (< (car a) (car b))))))))
      (take ranked (min 5 (length ranked))))))

(define (snippet hit)
  (string-upcase (string-join (take (document-words (vector-ref documents (car hit))) 8))))

(define (edit! id)
  (let* ((old (vector-ref documents id))
         (words (document-words old)))
    (unindex! old)
    (index! id (string-join (append (cdr words) (list (random-word)))))))

(define (serve request checksum)
  (when (zero? (modulo request 16))
    (edit! (random-below document-count)))
  (let ((page (string-join (map snippet (search (random-word))) "\n")))
    (modulo (+ (* checksum 31) (string-hash page 1000003)) 1000000007)))

(for-each (lambda (id) (index! id (random-text))) (iota document-count))
(format #t "answers ~a~%" (fold serve 0 (iota request-count)))
(format #t "postings ~a~%"
        (hash-fold (lambda (term matches sum) (+ sum (length matches))) 0 postings))
