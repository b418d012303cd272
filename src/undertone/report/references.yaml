# The works that a methods paragraph cites. A corpus has its module's name as its key.
undertone:
  cited_as: the Undertone developers, 2026
  type: misc
  fields: {author: "{The Undertone developers}", title: Undertone, howpublished: Software, year: 2026}
epitome:
  cited_as: Sharma et al., 2020
  type: inproceedings
  fields:
    author: Sharma, Ashish and Miner, Adam S. and Atkins, David C. and Althoff, Tim
    title: A Computational Approach to Understanding Empathy Expressed in Text-Based Mental Health Support
    booktitle: Proceedings of EMNLP
    year: 2020
esconv:
  cited_as: Liu et al., 2021
  type: inproceedings
  fields:
    author: >-
      Liu, Siyang and Zheng, Chujie and Demasi, Orianna and Sabour, Sahand and Li, Yu and Yu, Zhou
      and Jiang, Yong and Huang, Minlie
    title: Towards Emotional Support Dialog Systems
    booktitle: Proceedings of ACL
    year: 2021
semeval2016:
  cited_as: Mohammad et al., 2016
  type: inproceedings
  fields:
    author: Mohammad, Saif and Kiritchenko, Svetlana and Sobhani, Parinaz and Zhu, Xiaodan and Cherry, Colin
    title: "{SemEval}-2016 Task 6: Detecting Stance in Tweets"
    booktitle: Proceedings of SemEval
    year: 2016
vast:
  cited_as: Allaway and McKeown, 2020
  type: inproceedings
  fields:
    author: Allaway, Emily and McKeown, Kathleen
    title: "Zero-Shot Stance Detection: A Dataset and Model using Generalized Topic Representations"
    booktitle: Proceedings of EMNLP
    year: 2020
pheme:
  cited_as: Zubiaga et al., 2016
  type: misc
  fields:
    author: Zubiaga, Arkaitz and Liakata, Maria and Procter, Rob
    title: Learning Reporting Dynamics during Breaking News for Rumour Detection in Social Media
    howpublished: arXiv:1610.07363
    year: 2016
rumoureval:
  cited_as: Gorrell et al., 2019
  type: inproceedings
  fields:
    author: >-
      Gorrell, Genevieve and Kochkina, Elena and Liakata, Maria and Aker, Ahmet and Zubiaga, Arkaitz
      and Bontcheva, Kalina and Derczynski, Leon
    title: "{SemEval}-2019 Task 7: {RumourEval}, Determining Rumour Veracity and Support for Rumours"
    booktitle: Proceedings of SemEval
    year: 2019
tweeteval:
  cited_as: Barbieri et al., 2020
  type: inproceedings
  fields:
    author: Barbieri, Francesco and Camacho-Collados, Jose and Espinosa-Anke, Luis and Neves, Leonardo
    title: "{TweetEval}: Unified Benchmark and Comparative Evaluation for Tweet Classification"
    booktitle: Findings of EMNLP
    year: 2020
dsl:
  cited_as: Egami et al., 2023
  type: inproceedings
  fields:
    author: Egami, Naoki and Hinck, Musashi and Stewart, Brandon and Wei, Hanying
    title: "Using Imperfect Surrogates for Downstream Inference: Design-based Supervised Learning for Social Science Applications of Large Language Models"
    booktitle: Proceedings of NeurIPS
    year: 2023
# Of the three papers only the numbers are known here, and their entries say so.
empathy_paper:
  cited_as: arXiv:2608.24901
  type: misc
  fields: {key: "arXiv:2608.24901", howpublished: "arXiv:2608.24901", note: Add its authors and title, year: 2026}
stance_paper:
  cited_as: arXiv:2606.13189
  type: misc
  fields: {key: "arXiv:2606.13189", howpublished: "arXiv:2606.13189", note: Add its authors and title, year: 2026}
threads_paper:
  cited_as: arXiv:2609.02131
  type: misc
  fields: {key: "arXiv:2609.02131", howpublished: "arXiv:2609.02131", note: Add its authors and title, year: 2026}
