import annotate.models.judging
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Annotator',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=300)),
                ('kind', models.CharField(choices=[('person', 'person'), ('model', 'model'), ('imported', 'imported')], default='person', max_length=8)),
                ('from_crowd', models.BooleanField(default=False)),
                ('token', models.CharField(default=annotate.models.judging.new_secret, max_length=43, unique=True)),
                ('key', models.CharField(default=annotate.models.judging.new_secret, max_length=43, unique=True)),
                ('quota', models.PositiveIntegerField(blank=True, null=True)),
                ('revoked', models.BooleanField(default=False)),
                ('excluded', models.BooleanField(default=False)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('consented', models.DateTimeField(null=True)),
                ('consented_to', models.TextField(blank=True)),
                ('seen', models.DateTimeField(null=True)),
                ('holds_until', models.DateTimeField(null=True)),
                ('cursor', models.BigIntegerField(default=0)),
                ('answers', models.IntegerField(default=0)),
                ('done', models.IntegerField(default=0)),
                ('done_open', models.IntegerField(default=0)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Judgment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sense', models.CharField(choices=[('bad', 'bad'), ('good', 'good')], max_length=4)),
                ('ease', models.CharField(blank=True, choices=[('sure', 'sure'), ('unsure', 'unsure')], max_length=6)),
                ('ms', models.PositiveIntegerField(null=True)),
                ('sequence', models.PositiveIntegerField(null=True)),
                ('guidelines', models.PositiveIntegerField(null=True)),
                ('late', models.BooleanField(default=False)),
                ('time', models.DateTimeField(null=True)),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='judgments', to='annotate.annotator')),
            ],
        ),
        migrations.CreateModel(
            name='Pair',
            fields=[
                ('id', models.BigIntegerField(primary_key=True, serialize=False)),
                ('role', models.CharField(choices=[('sample', 'Sample'), ('practice', 'Practice'), ('check', 'Check')], default='sample', max_length=8)),
                ('serial', models.PositiveIntegerField()),
                ('head', models.TextField()),
                ('tail', models.TextField()),
                ('split', models.CharField(blank=True, choices=[('train', 'train'), ('test', 'test')], max_length=5)),
                ('random', models.BooleanField(default=True)),
                ('variables', models.JSONField(default=dict)),
                ('given_sense', models.CharField(blank=True, choices=[('bad', 'bad'), ('good', 'good')], max_length=4)),
                ('given_ease', models.CharField(blank=True, choices=[('sure', 'sure'), ('unsure', 'unsure')], max_length=6)),
                ('given_kind', models.CharField(blank=True, choices=[('person', 'person'), ('model', 'model'), ('imported', 'imported')], max_length=8)),
                ('feedback', models.TextField(blank=True)),
                ('wanted', models.IntegerField()),
                ('missing', models.IntegerField()),
                ('held', models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Counts',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('recipe', models.JSONField(default=dict)),
                ('key', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('report', models.JSONField(default=dict)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-created'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Exclusion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('excluded', models.BooleanField()),
                ('reason', models.TextField()),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='exclusions', to='annotate.annotator')),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['id'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Gold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('recipe', models.JSONField(default=dict)),
                ('key', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('report', models.JSONField(default=dict)),
                ('kind', models.CharField(choices=[('associations', 'associations'), ('wordnet', 'wordnet'), ('ratings', 'ratings')], max_length=12)),
                ('digest', models.CharField(max_length=64)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'gold standard',
                'ordering': ['-created'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('title', models.CharField(max_length=200)),
                ('task', models.CharField(max_length=100)),
                ('arguments', models.JSONField()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='waiting', max_length=9)),
                ('attempt', models.PositiveIntegerField(default=0)),
                ('heartbeat', models.DateTimeField(null=True)),
                ('stage', models.CharField(blank=True, max_length=100)),
                ('share', models.FloatField(default=0)),
                ('message', models.TextField(blank=True)),
                ('result', models.CharField(blank=True, max_length=300)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-created'],
            },
        ),
        migrations.CreateModel(
            name='Slip',
            fields=[
                ('judgment', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, serialize=False, to='annotate.judgment')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name='judgment',
            name='pair',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='judgments', to='annotate.pair'),
        ),
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='holds', to='annotate.annotator')),
                ('pair', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='holds', to='annotate.pair')),
            ],
        ),
        migrations.CreateModel(
            name='Ruling',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('sense', models.CharField(choices=[('bad', 'bad'), ('good', 'good')], max_length=4)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('pair', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='rulings', to='annotate.pair')),
            ],
            options={
                'ordering': ['id'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('recipe', models.JSONField(default=dict)),
                ('state', models.CharField(choices=[('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed')], default='open', max_length=6)),
                ('overlap', models.PositiveIntegerField(default=1)),
                ('overlap_share', models.FloatField(default=1)),
                ('consent', models.TextField(blank=True)),
                ('check_every', models.PositiveIntegerField(default=10)),
                ('crowd_token', models.CharField(blank=True, db_index=True, max_length=43)),
                ('crowd_quota', models.PositiveIntegerField(blank=True, null=True)),
                ('completion_code', models.CharField(blank=True, max_length=100)),
                ('completion_url', models.URLField(blank=True, max_length=500)),
                ('open_pairs', models.IntegerField(default=0)),
                ('open_places', models.IntegerField(default=0)),
                ('guidelines_version', models.PositiveIntegerField(default=1)),
                ('colleagues', models.ManyToManyField(related_name='+', to=settings.AUTH_USER_MODEL)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-created'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('settings', models.JSONField()),
                ('result', models.JSONField()),
                ('labels', models.BinaryField()),
                ('model', models.BinaryField()),
                ('insight', models.JSONField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='annotate.study')),
            ],
            options={
                'ordering': ['-number'],
            },
        ),
        migrations.AddField(
            model_name='pair',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='pairs', to='annotate.study'),
        ),
        migrations.CreateModel(
            name='Guidelines',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='guidelines', to='annotate.study')),
            ],
            options={
                'ordering': ['-version'],
            },
        ),
        migrations.AddField(
            model_name='annotator',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='annotators', to='annotate.study'),
        ),
        migrations.CreateModel(
            name='Sweep',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('recipe', models.JSONField(default=dict)),
                ('key', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('report', models.JSONField(default=dict)),
                ('finished', models.DateTimeField(null=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-created'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Table',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('recipe', models.JSONField(default=dict)),
                ('key', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('report', models.JSONField(default=dict)),
                ('counts', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='tables', to='annotate.counts')),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-created'],
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='study',
            name='table',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='studies', to='annotate.table'),
        ),
        migrations.CreateModel(
            name='Evaluation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('result', models.JSONField()),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('gold', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='evaluations', to='annotate.gold')),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='evaluations', to='annotate.study')),
                ('table', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='evaluations', to='annotate.table')),
            ],
            options={
                'ordering': ['-created'],
            },
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('used', models.DateTimeField(null=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='WiderVariables',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('pairs', models.BinaryField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='wider_variables', to='annotate.study')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.AddConstraint(
            model_name='judgment',
            constraint=models.UniqueConstraint(fields=('pair', 'annotator'), name='one_judgment_each'),
        ),
        migrations.AddConstraint(
            model_name='judgment',
            constraint=models.CheckConstraint(condition=models.Q(('ease__in', ('sure', 'unsure', '')), ('sense__in', ('bad', 'good'))), name='known_answer'),
        ),
        migrations.AddConstraint(
            model_name='hold',
            constraint=models.UniqueConstraint(fields=('pair', 'annotator'), name='one_hold_each'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('study', 'number'), name='one_run_a_number'),
        ),
        migrations.AddIndex(
            model_name='pair',
            index=models.Index(condition=models.Q(('missing__gt', models.F('held'))), fields=['study', 'id'], name='free_pairs'),
        ),
        migrations.AddConstraint(
            model_name='pair',
            constraint=models.UniqueConstraint(fields=('study', 'role', 'serial'), name='one_pair_a_serial'),
        ),
        migrations.AddConstraint(
            model_name='guidelines',
            constraint=models.UniqueConstraint(fields=('study', 'version'), name='one_text_a_version'),
        ),
        migrations.AddIndex(
            model_name='annotator',
            index=models.Index(fields=['study', 'seen'], name='annotators_seen'),
        ),
        migrations.AddIndex(
            model_name='annotator',
            index=models.Index(fields=['study', 'holds_until'], name='annotators_holding'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='one_annotator_a_name'),
        ),
        migrations.AddConstraint(
            model_name='evaluation',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('gold', None), ('study__isnull', False)), models.Q(('gold__isnull', False), ('study', None)), _connector='OR'), name='evaluation_on_gold_or_study'),
        ),
        migrations.AddConstraint(
            model_name='evaluation',
            constraint=models.UniqueConstraint(fields=('owner', 'table', 'gold'), name='one_on_each_gold'),
        ),
        migrations.AddConstraint(
            model_name='evaluation',
            constraint=models.UniqueConstraint(fields=('owner', 'table', 'study'), name='one_on_each_study'),
        ),
        migrations.AddConstraint(
            model_name='token',
            constraint=models.UniqueConstraint(fields=('owner', 'name'), name='one_token_a_name'),
        ),
    ]
